-- {"content", "source"} for a question whose wording an admin has approved, or null.
create function helpdesk.approved_wording(_digest text, _language text, _audience text, _today date)
returns jsonb language sql stable as $$ select null::jsonb $$;
