import { readFileSync } from "node:fs";
import { contentHash } from "../../core/base/hash.ts";
import type { ConfigInput } from "../../core/config/schema.ts";
import { BUILD, packageRoot, VERSION } from "../../core/package.ts";

/** How a process was started. */
export interface Launch {
  readonly input: ConfigInput;
  readonly configFile?: string;
  readonly client?: string;
}

/** What a process would run, in a form that can be sent and compared. It holds no bearer token. */
export interface Hello {
  readonly settings: ConfigInput;
  readonly client?: string;
  readonly program: {
    readonly version: string;
    readonly build: string;
    /** The package's own tools/ folder lies here. */
    readonly installation: string;
    /** Notes are named in local time. */
    readonly "time zone": string;
    /** Stands for the settings that hold code, such as plugins given as values. */
    readonly "config file"?: string;
  };
}

export function helloOf({ input, configFile, client }: Launch): Hello {
  const entries = Object.entries(input);
  const data = entries.filter(([, value]) => isData(value));
  const clients = Object.entries(input.clients ?? {}).map(([name, own]) => [
    name,
    { ...own, token: undefined },
  ]);
  const code = data.length < entries.length ? configFile : undefined;
  const year = new Date().getFullYear();
  return {
    settings: { ...Object.fromEntries(data), token: undefined, clients: Object.fromEntries(clients) },
    client,
    program: {
      version: VERSION,
      build: BUILD,
      installation: packageRoot,
      "time zone": [0, 6].map((month) => new Date(year, month).getTimezoneOffset()).join(),
      "config file": code && `${code} ${contentHash(readFileSync(code))}`,
    },
  };
}

/** Whether JSON carries a value whole. */
function isData(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && Object.values(value).every(isData);
}
