import type { Background, Listener } from "../../core/jobs.ts";
import { forgetPentest } from "./actions/forget-pentest.ts";

const onPentestDeleted: Listener = {
  types: ["pentest.deleted"],
  async hear(tx, events) {
    for (const { ownerId, pentestId } of events) {
      if (pentestId !== null) await forgetPentest(tx, ownerId, pentestId);
    }
  },
};

export const findingBackground: Background = { listeners: [onPentestDeleted] };
