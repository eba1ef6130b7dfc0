import picomatch from "picomatch";
import { MynoteError } from "../base/errors.ts";
import { guardRegexOver } from "../base/regex.ts";

const MAX_GLOB_LENGTH = 1000;

/** The items whose path below `folder` fits a caller's glob. Letter case is ignored, as in links. */
export async function matchGlob<Item extends { readonly path: string }>(
  items: readonly Item[],
  glob: string,
  folder: string,
): Promise<Item[]> {
  if (glob === "" || glob.length > MAX_GLOB_LENGTH) {
    throw new MynoteError("INVALID_ARGUMENT", `A glob must have 1 to ${MAX_GLOB_LENGTH} characters.`);
  }
  const regex = picomatch.makeRe(glob.normalize("NFC").replace(/^\.?\/(?=.)/, ""), { nocase: true });
  const paths = items.map(({ path }) => (folder ? path.slice(folder.length + 1) : path));
  const fits = await guardRegexOver(regex, paths, (path) => regex.test(path));
  return items.filter((_, index) => fits[index]);
}
