import type { Writable } from "node:stream";
import { firstOf } from "../_terminal.ts";

const LISTED = 20;

/** Prints findings as they come, so that a check that hangs is plain to see. */
export class Report {
  faults = 0;
  warnings = 0;
  readonly #output: Writable;

  constructor(output: Writable) {
    this.#output = output;
  }

  section(title: string): void {
    this.#output.write(`\n${title}\n`);
  }

  ok(finding: string, items: readonly string[] = []): void {
    this.#print("ok", [finding, ...firstOf(items, LISTED)]);
  }

  /** Something to look at, with which the server still works. */
  warn(finding: string, remedy: string, items: readonly string[] = []): void {
    this.warnings++;
    this.#print("warn", [finding, ...firstOf(items, LISTED), `-> ${remedy}`]);
  }

  /** Something that stops the server from doing its job. */
  fault(finding: string, remedy: string, items: readonly string[] = []): void {
    this.faults++;
    this.#print("FAULT", [finding, ...firstOf(items, LISTED), `-> ${remedy}`]);
  }

  #print(label: string, lines: readonly string[]): void {
    // A note's name could otherwise send commands to the terminal.
    const plain = lines.map((line) => line.replace(/\p{Cc}+/gu, " "));
    this.#output.write(`  ${label.padEnd(6)}${plain.join("\n        ")}\n`);
  }
}
