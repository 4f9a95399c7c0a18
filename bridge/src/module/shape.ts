// How frames are laid out. The module provides its table at start-up; bridge/frame documents the bytes.

export const TEXT = 0;
export const BOOL = 1;
export const INT = 2;
export const FLOAT = 3;
export const CHOICE = 4;
export const STRUCT = 5;
export const NULLABLE = 6;
export const LIST = 7;

/** All shapes have the same properties, which keeps the codec's loops monomorphic. */
export interface Shape {
  readonly kind: number;
  /** The zero value is this many zero bytes. */
  readonly zeroBytes: number;
  /** A struct's fields, or what a choice offers. */
  readonly names: readonly string[];
  /** The shape that goes with each name, or the one that a list or nullable holds. */
  readonly parts: readonly Shape[];
}
