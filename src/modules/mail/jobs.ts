import { type Background, defineJob } from "../../core/jobs.ts";
import { deliver, sendMail } from "./queue.ts";

export const mailBackground: Background = { jobs: [defineJob(sendMail, deliver)] };
