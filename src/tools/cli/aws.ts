import { lastValue, readArguments } from "./arguments.ts";
import type { Program } from "./program.ts";

// The CLI accepts any unambiguous start of a flag.
const PROFILE_FLAGS = ["--profile", "--profil", "--profi", "--prof", "--pro", "--pr", "--p"];

export const aws: Program = {
  name: "aws",
  timeout: 120,
  aim({ args }, _cwd, { credentials: { childEnv } }) {
    const named = lastValue(readArguments(args, { valued: PROFILE_FLAGS }), ...PROFILE_FLAGS);
    if (named) return { target: { profile: named } };
    // Keys in the environment beat a profile in the environment, though not one on the command line.
    if (childEnv.AWS_ACCESS_KEY_ID || childEnv.AWS_WEB_IDENTITY_TOKEN_FILE) {
      return { target: { profile: "(credentials from the environment)" } };
    }
    const profile = childEnv.AWS_PROFILE || childEnv.AWS_DEFAULT_PROFILE;
    // Naming the default profile would fail on a machine that has only an instance role.
    if (!profile) return { target: { profile: "default" } };
    // Versions 1 and 2 disagree on which of these wins.
    return { target: { profile }, env: { AWS_PROFILE: profile, AWS_DEFAULT_PROFILE: profile } };
  },
};
