import type { Span } from "./finder.ts";
import { matchAt } from "./rule.ts";

const READ_LENGTH = 4_000;
/** A word that a shell reads in one way only: it has no expansion, escape or operator. */
const PLAIN_WORD = / *((?:[\w@%+=:,./-]|'[^'\n]*'|"[^"$`\\\n]*")+)(?=[\s;&|]|$)/y;
/** Programs that take a password as data, and hand no argument to a shell. */
const CLIENT =
  /^(?:mysql|mysqldump|mysqladmin|mariadb|psql|pg_dump|pg_restore|redis-cli|mongosh|mongodump|curl|ldapsearch|sqlcmd)$/;
/** What stands in a word before a password: a variable, a flag, or the start of a URL. */
const PASSWORD_LEAD = /^(?:[A-Z_]*(?:PASSWORD|PWD|AUTH)=|-p|--password=)["']$|^["'][a-z+]+:\/\/[\w.-]*:$/;
/** The same for a password that is a word of its own, with the flag before it. */
const FLAG_AND_LEAD = /^(?:-[apwP]|--password) ["']$|^(?:-u|--user) ["'][\w.@-]+:$/;
const TAKES_CODE = /^-(?:[a-zA-Z]*[ecqQ]|-execute|-command|-eval|-init-command)$/;

interface Word {
  text: string;
  start: number;
}

/** A command that runs a client directly. Only there is a quoted password sure to be read by no second shell. */
export class ClientCall {
  readonly #command: string;
  readonly #words: Word[];

  constructor(command: string) {
    const words: Word[] = [];
    const start = command.slice(0, READ_LENGTH);
    for (let at = 0, match = matchAt(PLAIN_WORD, start, 0); match; match = matchAt(PLAIN_WORD, start, at)) {
      const [whole, text = ""] = match;
      at += whole.length;
      words.push({ text, start: at - text.length });
    }
    const program = words.find(({ text }) => !/^(?:[A-Z_]+=|sudo$)/.test(text))?.text ?? "";
    this.#command = command;
    this.#words = CLIENT.test(program) ? words : [];
  }

  /** Whether the span is all of the password in a quoted argument. */
  isWholePassword({ start, end }: Span): boolean {
    const index = this.#words.findLastIndex((word) => word.start <= start);
    const word = this.#words[index];
    if (!word || end >= word.start + word.text.length) return false;
    const [previous = "", earlier = ""] = [this.#words[index - 1]?.text, this.#words[index - 2]?.text];
    const [lead, password] = [this.#command.slice(word.start, start), this.#command.slice(start, end)];
    const isAfterFlag = FLAG_AND_LEAD.test(`${previous} ${lead}`) && (previous === "-u" || !/^-[a-z]$/.test(earlier));
    if (!(isAfterFlag || PASSWORD_LEAD.test(lead)) || TAKES_CODE.test(previous) || /["']/.test(password)) return false;
    // In a URL, these would move the host.
    return lead.includes("://") ? !/[/?#]|@.*,/.test(password) : end === word.start + word.text.length - 1;
  }
}
