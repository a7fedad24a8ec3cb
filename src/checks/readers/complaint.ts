/** A line as a tool names it. The path may be absolute, relative or a `file:` address. */
export interface Place {
  path: string;
  line: number;
}

/** Something that a tool objects to. */
export interface Complaint {
  message: string;
  /** The most telling first. Empty when the tool names no line. */
  places: Place[];
}

/** Beyond what a record keeps, so that a secret cut in half here is never shown. */
export const LONGEST_MESSAGE = 1500;
