// A prompt that is sent again has files that the server already holds. Each is a `File` whose content is the
// upload's receipt, so that it is stored, queued and returned to a draft like any other.
export const RECEIPT_TYPE = 'application/x-turnkeep-receipt';

export const createReceiptFile = (name: string, receipt: unknown): File =>
  new File([JSON.stringify(receipt)], name, { type: RECEIPT_TYPE });
