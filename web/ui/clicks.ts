/**
 * Wraps the handler of a button that removes or moves its item. The second click of a double click
 * would otherwise reach the button of the item that has moved into its position.
 */
export const ignoreRepeatedClick =
  (handleClick: () => unknown) =>
  (click: MouseEvent): void => {
    if (click.detail <= 1) handleClick();
  };
