/** Nobody sits at a command's terminal, so pagers, editors and prompts are off, here and on every host. */
export const QUIET_ENV: Readonly<Record<string, string>> = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "false",
  GIT_SEQUENCE_EDITOR: "false",
  KUBE_EDITOR: "false",
  SYSTEMD_EDITOR: "false",
  GIT_MERGE_AUTOEDIT: "no",
  GIT_TERMINAL_PROMPT: "0",
  GH_PROMPT_DISABLED: "1",
  AWS_CLI_AUTO_PROMPT: "off",
  DEBIAN_FRONTEND: "noninteractive",
  TF_INPUT: "0",
  TF_IN_AUTOMATION: "1",
  NO_COLOR: "1",
  TERM: "dumb",
};

/** Set for local commands, so that `opsbelt approve` can tell when a tool, not a person, started it. */
export const INSIDE_CALL = "OPSBELT_INSIDE_CALL";
