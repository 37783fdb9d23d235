export { type Client, type ClientOptions, createClient } from "./client.ts";
export { SallyportError } from "./errors.ts";
export { type AgentActivity, readEvents, type StreamEvent } from "./events.ts";
export { type FollowOptions, followRun } from "./follow.ts";
export { chatTurn, type Launch, launchRun, type Turn } from "./streams.ts";
export type { Body, CallOptions, Input, Item, ListId, OperationId, Output, Pagination, Query } from "./types.ts";
export { type Delivery, verifyWebhook, WebhookError, type WebhookEvent } from "./webhook.ts";
