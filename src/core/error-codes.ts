/** Every `details.code` that the service answers with, and its HTTP status. Codes are only ever added. */
export const ERROR_STATUS = {
  validation_failed: 400,
  invalid_json: 400,
  invalid_token: 400,
  invalid_text: 400,
  unknown_format: 400,
  unreadable_file: 400,
  invalid_multipart: 400,
  invalid_file: 400,
  file_too_large: 400,
  too_many_files: 400,
  body_too_deep: 400,
  invalid_state: 400,
  too_few_agents: 400,
  evidence_required: 400,

  unauthenticated: 401,
  invalid_credentials: 401,

  permission_denied: 403,
  email_unverified: 403,
  wrong_password: 403,
  wrong_code: 403,
  tier_required: 403,
  budget_exhausted: 403,
  quota_exceeded: 403,
  account_suspended: 403,
  kill_switch_active: 403,

  not_found: 404,
  method_not_allowed: 405,

  no_active_roe: 409,
  run_in_progress: 409,
  email_taken: 409,
  username_taken: 409,
  scope_changed: 409,
  idempotency_in_progress: 409,
  work_in_progress: 409,

  body_too_large: 413,

  idempotency_key_reused: 422,
  webhook_inactive: 422,
  no_model_configured: 422,
  prompt_blocked: 422,
  billing_not_configured: 422,
  trial_used: 422,
  trial_not_higher: 422,
  roe_validation_failed: 422,
  control_not_proved: 422,
  already_member: 422,
  not_a_member: 422,
  team_required: 422,
  regression_open: 422,
  owner_must_transfer: 422,
  role_in_use: 422,
  role_name_taken: 422,

  rate_limited: 429,

  internal_error: 500,
  render_failed: 500,
  service_unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;
