import type { Rest } from "../../base/page.ts";
import type { VaultFiles } from "../../vault/vault.ts";

export interface BaseRequest {
  /** A `.base` file, or a note that holds or embeds a base; `#View` may follow. */
  readonly base?: string;
  /** A base's YAML. */
  readonly source?: string;
  readonly view?: string;
  /** Which of a note's bases, from 1. */
  readonly block?: number;
  /** The file that `this` stands for. */
  readonly this?: string;
  readonly includeExcluded?: boolean;
  readonly offset?: number;
  readonly limit?: number;
}

/** By column, then by the summary's name. */
type Summaries = Record<string, Record<string, unknown>>;

export interface TablePage extends Rest {
  columns: string[];
  displayNames?: Record<string, string>;
  /** Each has `path`, and its cells that are not empty by column. */
  rows: ({ path: string } & Record<string, unknown>)[];
  total: number;
  /** How many files passed the filters, when the view's own `limit` or `groupOrder` cut them to `total`. */
  matched?: number;
  /** How many more rows the vault's "Excluded files" setting holds back. */
  excluded?: number;
  /** The groups that have a row on this page. */
  groups?: { value: unknown; total: number; summaries?: Summaries }[];
  totalGroups?: number;
  summaries?: Summaries;
  /** Names the columns that could not be worked out. */
  warning?: string;
  problems?: { total: number; first: { path: string; message: string }[] };
}

export interface BaseResult extends TablePage {
  base?: string;
  /** How many bases the note has, when there are several. */
  blocks?: number;
  view: string;
  /** Every view's name, when there are several. */
  views?: string[];
  /** When there are no rows, the properties that notes lacked. */
  missed?: string[];
  this?: string;
}

/** Runs one view of a base. The engine is loaded on first use. */
export async function queryBase(vault: VaultFiles, request: BaseRequest): Promise<BaseResult> {
  const { runBase } = await import("./query.ts");
  return runBase(vault, request);
}
