declare module "opencc-js/dict/TSCharacters" {
  /** Entries between `|`, each a Traditional character and its Simplified forms, between spaces. */
  const table: string;
  export default table;
}
