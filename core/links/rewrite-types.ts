/** A link as the resolver takes it. A canvas's file node is a full path, so it starts with `/`. */
export interface Reference {
  readonly target: string;
  /** With its leading `#`. */
  readonly subpath?: string | undefined;
  /** An HTML attribute or a link definition, which other programs read from the note's folder. */
  readonly isUrl?: boolean | undefined;
}

/** Gives what a link must say instead, unencoded, or undefined to leave it. */
export type Rewriter = (link: Reference) => Partial<Reference> | undefined;

/** The new text would not be read back as the same links. */
export class UnwritableLink extends Error {}
