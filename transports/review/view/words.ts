const number = (count: number): string => count.toLocaleString("en");
const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const english = {
  language: "en",
  otherLanguage: "日本語",
  title: "Review",
  vault: "Vault",
  refresh: "Refresh",
  showAll: "Show all changes",
  waiting: "Waiting for you",
  history: "History",
  someone: "An agent",
  interrupted:
    "An interrupted change could not be rolled back in full. Run mynote-mcp doctor to see the files.",
  empty: "No changes yet",
  emptyHint: "When an agent changes a note, you can read it and take it back here.",
  older: "Show older changes",
  today: "Today",
  yesterday: "Yesterday",
  changes: (count: number) => counted(count, "change"),
  files: (count: number) => counted(count, "file"),
  others: (count: number) => `+ ${counted(count, "file")}`,
  wants: (client: string, count: number) => `${client} wants to change ${counted(count, "file")}`,
  actions: {
    create: "Created",
    replace: "Edited",
    move: "Moved",
    trash: "Trashed",
    remove: "Deleted",
    mkdir: "New folder",
    rmdir: "Removed folder",
  },
  plans: {
    create: "Create",
    replace: "Edit",
    move: "Move",
    trash: "Trash",
    remove: "Delete",
    mkdir: "New folder",
    rmdir: "Remove folder",
  },
  reasons: { approvePaths: "Protected place", approveOver: "Many files", script: "Adds a script" } as Record<
    string,
    string
  >,
  states: { undone: "Undone", partlyUndone: "Partly undone" },
  script: (plugin: string) => `${plugin} would run code in this file, with full access to your computer.`,
  cannotApprove: (why: string) => `This cannot be approved. ${why}`,
  joined: "The agent has added to this change. Approve saves only what you see.",
  showJoined: "Show the latest",
  search: "Find a file",
  select: (path: string) => `Select ${path}`,
  open: "Open in Obsidian",
  line: (line: string) => `Line ${line}`,
  restOfDiff: "Show more of this file",
  moreFiles: (count: number) => `Show more (${number(count)} left)`,
  repairs: (count: number) => `Links repaired in ${counted(count, "file")}`,
  approve: (count: number) => (count ? `Approve ${counted(count, "file")}` : "Approve"),
  reject: (count: number) => (count ? `Reject ${counted(count, "file")}` : "Reject"),
  reason: "Reason for the agent (optional)",
  undo: (count: number) => (count ? `Undo ${counted(count, "file")}` : "Undo"),
  undoAll: "Undo all",
  confirmUndoAll: (count: number) => `Undo ${counted(count, "change")}`,
  undoRest: (count: number) => `Undo the other ${count === 1 ? "file" : counted(count, "file")}`,
  cancel: "Cancel",
  done: { approve: "Approved and saved", reject: "Rejected", undo: "Undone" },
  held: "This waits for your approval",
  blocked: "Nothing was undone. These files cannot go back:",
  causes: undefined as Record<string, string> | undefined,
  stopped: "This page has lost its server. Run “mynote-mcp review” again.",
  locked: "Open the link that “mynote-mcp review” printed.",
  key: "Approval key",
  keyTitle: "Approve from a chat",
  keyHint: "The card in a chat asks for this key. Paste it into the card, and never into a message.",
  keyNeeded:
    "To show that you are not the agent, paste your key. Run “mynote-mcp review” and find it at the foot of the page.",
  keyWrong: "That is not the approval key.",
};

export type Words = typeof english;

const japanese: Words = {
  language: "ja",
  otherLanguage: "English",
  title: "変更の確認",
  vault: "保管庫",
  refresh: "更新",
  showAll: "すべての変更を表示",
  waiting: "承認待ち",
  history: "履歴",
  someone: "エージェント",
  interrupted:
    "中断された変更の一部を元に戻せませんでした。mynote-mcp doctor で対象のファイルを確認してください。",
  empty: "まだ変更はありません",
  emptyHint: "エージェントがノートを変更すると、ここで内容を確認し、元に戻せます。",
  older: "以前の変更を表示",
  today: "今日",
  yesterday: "昨日",
  changes: (count) => `${number(count)} 件の変更`,
  files: (count) => `${number(count)} ファイル`,
  others: (count) => `ほか ${number(count)} 件`,
  wants: (client, count) => `${client} が ${number(count)} ファイルの変更を求めています`,
  actions: {
    create: "作成",
    replace: "編集",
    move: "移動",
    trash: "ゴミ箱へ",
    remove: "削除",
    mkdir: "フォルダ作成",
    rmdir: "フォルダ削除",
  },
  get plans() {
    return this.actions;
  },
  reasons: { approvePaths: "承認が必要な場所", approveOver: "多数のファイル", script: "スクリプトを追加" },
  states: { undone: "取り消し済み", partlyUndone: "一部取り消し済み" },
  script: (plugin) =>
    `${plugin} がこのファイルのコードを実行します。コードはこのコンピュータ全体にアクセスできます。`,
  cannotApprove: () => "このファイルはその後に変更されたため、承認できません。",
  joined: "エージェントがこの変更に追記しました。承認すると、表示中の内容だけを保存します。",
  showJoined: "最新の内容を表示",
  search: "ファイルを探す",
  select: (path) => `${path} を選択`,
  open: "Obsidian で開く",
  line: (line) => `${line} 行目`,
  restOfDiff: "このファイルの続きを表示",
  moreFiles: (count) => `さらに表示（残り ${number(count)} 件）`,
  repairs: (count) => `${number(count)} ファイルのリンクを修正`,
  approve: (count) => (count ? `${number(count)} ファイルを承認` : "承認"),
  reject: (count) => (count ? `${number(count)} ファイルを却下` : "却下"),
  reason: "エージェントに伝える理由（任意）",
  undo: (count) => (count ? `${number(count)} ファイルを元に戻す` : "元に戻す"),
  undoAll: "すべて元に戻す",
  confirmUndoAll: (count) => `${number(count)} 件の変更を元に戻す`,
  undoRest: (count) => `残りの ${number(count)} ファイルを元に戻す`,
  cancel: "キャンセル",
  done: { approve: "承認して保存しました", reject: "却下しました", undo: "元に戻しました" },
  held: "承認待ちになりました",
  blocked: "次のファイルを戻せないため、何も元に戻していません。",
  causes: {
    edited: "その後に編集されています",
    moved: "その後に移動または削除されています",
    replaced: "同じ名前の別のファイルの可能性があります",
    lost: "ゴミ箱にも履歴にも残っていません",
  },
  stopped: "サーバーとの接続が切れました。「mynote-mcp review」をもう一度実行してください。",
  locked: "「mynote-mcp review」が表示したリンクを開いてください。",
  key: "承認キー",
  keyTitle: "チャットから承認する",
  keyHint:
    "チャットのカードでこのキーを求められます。カードの入力欄にだけ貼り付け、メッセージには貼らないでください。",
  keyNeeded:
    "エージェントではないことを示すため、キーを貼り付けてください。キーは「mynote-mcp review」で開くページの末尾にあります。",
  keyWrong: "承認キーが違います。",
};

export function wordsFor(locale: string): Words {
  return locale.startsWith("ja") ? japanese : english;
}

/** "Today 14:05", from a local time as `YYYY-MM-DDTHH:mm`. */
export function dayAndTime(time: string, words: Words): string {
  const date = new Date(time);
  const daysAgo = Math.round(
    (new Date().setHours(0, 0, 0, 0) - new Date(date).setHours(0, 0, 0, 0)) / 86_400_000,
  );
  const day = [words.today, words.yesterday][daysAgo];
  return `${day ?? date.toLocaleDateString(words.language, { month: "short", day: "numeric", weekday: "short" })} ${time.slice(11)}`;
}
