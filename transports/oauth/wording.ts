// What the owner reads on the consent page, in each language. A refusal's technical reason stays in English.
import type { Response } from "express";

const ENGLISH = {
  language: "en",
  question: "Connect an app to your notes?",
  callsItself: "The app calls itself",
  publisher: "That name is published by",
  destination: "Access will be sent to",
  onDevice: "A program on this device",
  caution:
    "An app can claim any name. Go on only if you have just asked to connect, and you trust that address.",
  policy: "What it may do",
  passphrase: "Your mynote-mcp passphrase",
  allow: "Allow",
  deny: "Deny",
  readOnly: "Read only",
  searches: "Can search and read notes. Cannot change anything.",
  reads: "Can read notes. Cannot change anything.",
  writesSome: "Can read notes, and change those in certain folders.",
  writes: "Can read and change notes.",
  someHidden: " Some notes are hidden from it.",
  tools: (names: string) => ` Tools: ${names}.`,
  cannotConnect: "Cannot connect this app",
  goBack: (destination: string) => `Go back to ${destination}`,
  refused: (reason: string) => `The app's request was refused. ${reason}`,
  startAgain: "Start again from the app.",
  expired: "This page has expired, or its cookie was blocked. Start again from the app.",
  noPassphrase: "No passphrase is set. On the server, run `mynote-mcp grants passphrase`.",
  choose: "Choose what it may do.",
  wrong: "That is not the passphrase.",
  tooManyWrong: (minutes: number) => `Too many wrong passphrases. Try again in ${minutes} min.`,
};

export type Wording = typeof ENGLISH;

const JAPANESE: Wording = {
  language: "ja",
  question: "アプリをノートに接続しますか？",
  callsItself: "アプリが名乗っている名前",
  publisher: "この名前を公開しているサイト",
  destination: "アクセス権の渡し先",
  onDevice: "この端末上のプログラム",
  caution:
    "アプリはどんな名前でも名乗れます。たった今ご自身で接続を始め、渡し先を信頼できる場合にだけ続けてください。",
  policy: "許可する操作",
  passphrase: "mynote-mcp のパスフレーズ",
  allow: "許可する",
  deny: "拒否する",
  readOnly: "読み取り専用",
  searches: "ノートの検索と閲覧ができます。変更はできません。",
  reads: "ノートを閲覧できます。変更はできません。",
  writesSome: "ノートの閲覧と、決められたフォルダー内での変更ができます。",
  writes: "ノートの閲覧と変更ができます。",
  someHidden: "一部のノートはアプリから見えません。",
  tools: (names) => `ツール: ${names}`,
  cannotConnect: "このアプリには接続できません",
  goBack: (destination) => `${destination} に戻る`,
  refused: (reason) => `アプリからの要求を受け付けられませんでした。理由: ${reason}`,
  startAgain: "アプリから接続をやり直してください。",
  expired: "ページの有効期限が切れたか、Cookie がブロックされています。アプリから接続をやり直してください。",
  noPassphrase: "パスフレーズが未設定です。サーバーで `mynote-mcp grants passphrase` を実行してください。",
  choose: "許可する操作を選んでください。",
  wrong: "パスフレーズが違います。",
  tooManyWrong: (minutes) => `パスフレーズを間違えた回数が多すぎます。${minutes} 分後にやり直してください。`,
};

export const NO_PASSPHRASE = ENGLISH.noPassphrase;

/** The language that the browser prefers, and English if it names neither. */
export function wordingFor({ req }: Response): Wording {
  return req.acceptsLanguages("en", "ja") === "ja" ? JAPANESE : ENGLISH;
}
