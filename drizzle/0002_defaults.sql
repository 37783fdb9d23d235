INSERT INTO tiers (id, name, audience, price_monthly_micros, max_pentests_per_month, monthly_budget_micros,
  member_budget_micros, max_api_tokens, max_agents, max_schedules, max_webhooks, max_concurrent_runs, features) VALUES
  (1, 'Casual', 'individual', 0, 5, 5000000, 0, 1, 0, 0, 0, 1, '{}'),
  (2, 'Pro', 'individual', 29990000, 50, 50000000, 0, 5, 10, 5, 5, 2, '{bulk_status,quality_gate,connectors}'),
  (3, 'Ultra', 'individual', 99990000, 200, 150000000, 0, 20, 50, 25, 20, 4, '{bulk_status,quality_gate,connectors,branding}'),
  (4, 'Business', 'team', 199990000, 500, 50000000, 20000000, 50, 100, 100, 50, 8, '{bulk_status,quality_gate,connectors,branding,assignment}'),
  (5, 'Enterprise', 'contract', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 16, '{bulk_status,quality_gate,connectors,branding,assignment}');
--> statement-breakpoint
INSERT INTO models (alias, provider, model, input_micros_per_mtok, output_micros_per_mtok) VALUES
  ('builtin', 'builtin', 'builtin', 0, 0);
--> statement-breakpoint
INSERT INTO agents (name, role, phase_id, tools, instructions, agent_type)
SELECT name, role, phase_id, tools::text[], instructions, 'pentest' FROM (VALUES
  ('Site mapper', 'mapper', 1, '{crawl}', 'Map the pages, links and forms of the assets. Stay in scope, and use nothing that signs out, deletes, pays or sends a message.'),
  ('Site file reader', 'file_reader', 1, '{read_site_files}', 'Read what the site publishes about itself, such as robots and sitemap files, and add what they name to the map.'),
  ('Configuration reviewer', 'configuration_reviewer', 1, '{review_headers}', 'Review how each origin protects its pages with response headers.'),
  ('Exposure finder', 'exposure_finder', 2, '{find_exposures}', 'Look for files that should not be public. Judge them by content, and keep no secret that they hold.'),
  ('Session reviewer', 'session_reviewer', 2, '{review_sessions}', 'Review how the site protects the cookies that carry a session.'),
  ('Input mapper', 'input_mapper', 2, '{map_inputs}', 'List every input that the site takes, once for each shape of page.'),
  ('Injection tester', 'injection_tester', 3, '{test_injection}', 'Test whether an input changes what the server runs. Show the flaw and stop: read no data and change none.'),
  ('Client-side tester', 'client_side_tester', 3, '{test_client_side}', 'Test whether an input can run script in a visitor''s browser or send the visitor elsewhere, with harmless markers.'),
  ('Access tester', 'access_tester', 3, '{test_access}', 'Test whether a request can reach what it should not. Show the flaw and stop.')
) AS defaults (name, role, phase_id, tools, instructions);
--> statement-breakpoint
INSERT INTO agents (name, role, agent_type, tools, instructions) VALUES
  ('Security assistant', 'assistant', 'general',
    '{list_pentests,get_pentest,list_findings,get_finding,summarize_findings,search_catalog}',
    'Help the user understand and fix what their pentests found, and answer questions about application security. Look up their records before you speak of them, cite findings by id, and say when you do not know. You cannot send requests or change anything.');
--> statement-breakpoint
INSERT INTO roles (built_in, name, description) VALUES
  ('owner', 'owner', 'Everything, with payment, usage and the team itself'),
  ('admin', 'admin', 'Everything but payment and usage'),
  ('member', 'member', 'Runs pentests and works on findings, but cannot review or waive them, or manage the team'),
  ('viewer', 'viewer', 'Reads');
