// Patterns that spare parsing. Each may match a text that lacks the thing, but never misses one that has it.

/** In a note, or in a canvas's JSON. */
export const MAY_LINK = /\[\[|\]\(|"(?:file|subpath|background)"/;
/** A heading, a block id, or what opens code, maths, a comment, HTML or frontmatter and so may hide one. */
export const MAY_SHAPE = /^[\s>*+\d.)-]*(?:#+(?:\s|$)|```|~~~|<|[=-]+\s*$)|\^|%%|\$\$/m;
/** Below the frontmatter: a heading that has a link of any kind, or any underlined one. */
export const MAY_LINK_IN_HEADING = /\n(?<!\n\r?\n)[ \t>]*(?:=+|-+)[ \t]*$|#[ \t](?:.{0,300}[[<]|.{300})/m;
/** What makes code, maths, a comment, HTML or frontmatter of some lines, once they are taken out of their note. */
export const MAY_HIDE_LINKS = /^[ \t>-]+|[`~$]|%%|(?<!\]\()</gm;
/** Some line ends in a list marker or an open box. */
export const MAY_HOLD_EMPTY_ITEM = /(?:^[ \t]*(?:[-*+]|\d+[.)])|\[ \])[ \t]*\r?$/m;
export const MAY_HOLD_TASK = /\[.\](?!\S)/u;
/** The date signs of a plain bullet are inline fields too, and need no colons. */
export const MAY_HOLD_FIELD = /::|[➕🛫⏳⌛📅📆🗓✅]/u;
export const MAY_HOLD_CODE = /`|~~~/;

/**
 * What may stand between two words that a reader sees side by side: emphasis, code signs, and all of a link but its
 * label. It can be read in only one way, so a pattern that repeats it stays quick.
 */
export const UNSEEN_MARKUP =
  /(?:[*_`]|==|~~|\[\[[^[\]|\n]{1,300}\||\[(?!\[?[^[\]|\n]{1,300}\|)|\]\([^)\n]{0,500}\)|\](?!\()){0,8}/;
/** Every piece of that markup starts and ends with one of these. */
export const MARKUP_SIGNS = "*_`=~[]|)";
