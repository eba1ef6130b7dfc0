export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** Spells out control characters and marks that reorder text, which could command a terminal. JSON stays valid. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function write(message: string): void {
  process.stderr.write(`mynote-mcp: ${printable(message)}\n`);
}

export const stderrLogger: Logger = {
  info: write,
  warn: (message) => write(`warning: ${message}`),
  error: (message) => write(`error: ${message}`),
};
