import type { RouteGroup } from "../core/route.ts";
import { accountRoutes } from "./accounts/routes/account.ts";
import { signInRoutes } from "./accounts/routes/sign-in.ts";
import { twoFactorRoutes } from "./accounts/routes/two-factor.ts";
import { agentRoutes } from "./agents/routes.ts";
import { announcementRoutes } from "./announcements/routes.ts";
import { apiDefinitionRoutes } from "./api-definitions/routes.ts";
import { approvalRoutes } from "./approvals/routes.ts";
import { auditRoutes } from "./audit/routes.ts";
import { billingRoutes } from "./billing/routes.ts";
import { brandingRoutes } from "./branding/routes.ts";
import { catalogRoutes } from "./catalogs/routes.ts";
import { chatRoutes } from "./chats/routes.ts";
import { cloningRoutes } from "./cloning/routes.ts";
import { coverageRoutes } from "./coverage/routes.ts";
import { domainRoutes } from "./engagement/routes/domains.ts";
import { roeRoutes } from "./engagement/routes/roe.ts";
import { erasureRoutes } from "./erasure/routes.ts";
import { evidenceFileRoutes } from "./evidence-files/routes.ts";
import { exportRoutes } from "./exports/routes.ts";
import { findingOverviewRoutes } from "./findings/overview-routes.ts";
import { findingRoutes } from "./findings/routes.ts";
import { identityRoutes } from "./identities/routes.ts";
import { importRoutes } from "./imports/routes.ts";
import { integrationRoutes } from "./integrations/routes.ts";
import { modelRoutes } from "./models/routes.ts";
import { phaseRoutes } from "./pentests/phase-routes.ts";
import { pentestRoutes } from "./pentests/routes.ts";
import { runPlanRoutes } from "./plan/routes.ts";
import { operatorRoutes } from "./plans/routes/operator.ts";
import { tierRoutes } from "./plans/routes/tiers.ts";
import { trialRoutes } from "./plans/routes/trials.ts";
import { policyRoutes } from "./policies/routes.ts";
import { qualityGateRoutes } from "./quality-gate/routes.ts";
import { reportProfileRoutes } from "./report-profiles/routes.ts";
import { reportRoutes } from "./reports/routes.ts";
import { retestRoutes } from "./retests/routes.ts";
import { hostTrafficRoutes } from "./runs/host-traffic-routes.ts";
import { killSwitchRoutes } from "./runs/kill-switch-routes.ts";
import { overviewRoutes } from "./runs/overview-routes.ts";
import { runRoutes } from "./runs/routes.ts";
import { scheduleRoutes } from "./schedules/routes.ts";
import { signalRoutes } from "./signals/routes.ts";
import { invitationRoutes } from "./teams/routes/invitations.ts";
import { roleRoutes } from "./teams/routes/roles.ts";
import { teamRoutes } from "./teams/routes/teams.ts";
import { ticketRoutes } from "./tickets/routes.ts";
import { tokenRoutes } from "./tokens/routes.ts";
import { commentRoutes } from "./triage/routes/comments.ts";
import { triageRoutes } from "./triage/routes/triage.ts";
import { usageRoutes } from "./usage/routes.ts";
import { deliveryRoutes } from "./webhooks/routes/deliveries.ts";
import { webhookRoutes } from "./webhooks/routes/subscriptions.ts";

/** The REST API. */
export const API_GROUPS: RouteGroup[] = [
  // One line for each group.
  signInRoutes,
  twoFactorRoutes,
  accountRoutes,
  pentestRoutes,
  tokenRoutes,
  roeRoutes,
  domainRoutes,
  teamRoutes,
  roleRoutes,
  invitationRoutes,
  identityRoutes,
  ticketRoutes,
  chatRoutes,
  cloningRoutes,
  scheduleRoutes,
  apiDefinitionRoutes,
  erasureRoutes,
  runRoutes,
  // Before the findings, whose `:findingId` would take `bulk-status` for an id.
  retestRoutes,
  triageRoutes,
  commentRoutes,
  findingRoutes,
  findingOverviewRoutes,
  qualityGateRoutes,
  policyRoutes,
  reportRoutes,
  importRoutes,
  catalogRoutes,
  signalRoutes,
  evidenceFileRoutes,
  exportRoutes,
  tierRoutes,
  trialRoutes,
  billingRoutes,
  usageRoutes,
  announcementRoutes,
  operatorRoutes,
  webhookRoutes,
  deliveryRoutes,
  integrationRoutes,
  approvalRoutes,
  killSwitchRoutes,
  auditRoutes,
  phaseRoutes,
  runPlanRoutes,
  coverageRoutes,
  hostTrafficRoutes,
  overviewRoutes,
  modelRoutes,
  agentRoutes,
  reportProfileRoutes,
  brandingRoutes,
];
