// What Templater's guest and its host say to each other.
import type { AppRequests, Job } from "../sandbox/protocol.ts";

export interface TemplateJob extends Job {
  readonly text: string;
  readonly templatePath: string;
  readonly tags: readonly string[];
}

export interface Rendered {
  readonly text: string;
  /** Where the template moves the note, if it does. */
  readonly path?: string;
  /** Each names something that did not run, and why. */
  readonly problems: readonly string[];
}

export interface Question {
  readonly question: string;
  readonly default?: string;
  readonly choices?: readonly string[];
}

export interface Requests extends AppRequests {
  job(): TemplateJob;
  /** `repeat` counts the times that this pass has put the same question before. */
  answer(question: Question, repeat: number): string;
  /** The index of the choice. */
  choose(question: Question, repeat: number): number;
  scriptPath(name: string): string | undefined;
}
