import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const common = {
  globalSetup: "test/support/build-once.ts",
  env: { AWS_EC2_METADATA_DISABLED: "true", CHECKPOINT_DISABLE: "1" },
};
const withServers = { ...common, fileParallelism: false, testTimeout: 120_000, hookTimeout: 240_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: ["test/lab/**", "test/clients/**", "test/package/**", "test/limits/**"],
          // The tests mostly wait for child processes, so more workers than cores pay.
          maxWorkers: availableParallelism() + 1,
          testTimeout: 30_000,
          hookTimeout: 30_000,
        },
      },
      { test: { ...withServers, name: "lab", include: ["test/lab/**/*.test.ts"] } },
      { test: { ...withServers, name: "clients", include: ["test/clients/**/*.test.ts"] } },
      { test: { ...withServers, name: "limits", include: ["test/limits/**/*.test.ts"] } },
      { test: { ...withServers, name: "package", include: ["test/package/**/*.test.ts"] } },
    ],
  },
});
