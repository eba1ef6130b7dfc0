export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

function write(message: string): void {
  process.stderr.write(`mynote-mcp: ${message}\n`);
}

export const stderrLogger: Logger = {
  info: write,
  warn: (message) => write(`warning: ${message}`),
  error: (message) => write(`error: ${message}`),
};
