import { contacts, harmless, has, high, medium, secret, when } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";

const githubApi: Rule = (call, [path = ""]) => {
  const method =
    call.value("-X", "--method") ?? (call.has("-f", "-F", "--field", "--raw-field", "--input") ? "POST" : "GET");
  if (!/^get$/i.test(method) || call.values("-F", "--field").some((field) => field.includes("=@")))
    high("sends a change to GitHub ({})")(call, [method, path]);
  if (path.includes("://")) contacts("https")(call, [path]);
};

export const forges: Family = {
  "gh glab": () => ({
    style: "exact",
    options: "-R= --repo=",
    verbs: {
      "status version search": harmless,
      api: {
        options: "-X= -f= -F= -H= -q= -t= --method= --field= --raw-field= --input= --header= --jq=",
        guarded: true,
        does: githubApi,
      },
      auth: {
        verbs: {
          status: when(has("-t --show-token"), secret("prints the login's token"), harmless),
          token: secret("prints the login's token"),
        },
      },
      "pr mr issue run ci workflow release repo gist label cache secret variable ruleset project org ssh-key": {
        verbs: {
          "list ls view status diff checks watch": harmless,
          "checkout clone": medium("checks out {}"),
          delete: high("deletes {} on the server"),
          merge: high("merges {}"),
        },
      },
    },
  }),
};
