-- {"content", "source"} for a question whose wording an admin has approved, or null.
create or replace function helpdesk.approved_wording(_digest text, _language text, _audience text, _today date)
returns jsonb language plpgsql stable as $$
declare
    wording helpdesk.wordings;
begin
    select w.* into wording from helpdesk.wording_questions q join helpdesk.wordings w on w.id = q.wording_id
    where q.digest = _digest and q.language = _language;
    if not found or wording.fingerprint is distinct from helpdesk.fingerprint(wording.article_id) then
        return null;
    end if;
    return (
        select jsonb_build_object('content', wording.content, 'source', jsonb_build_object(
            'id', id, 'title', title, 'category', category, 'language', language, 'passage', wording.passage,
            'url', url, 'sample', sample, 'region', region, 'valid_from', valid_from, 'details', details
        ))
        from helpdesk.articles a
        where id = wording.article_id and language = wording.source_language
          and helpdesk.in_scope(a, _audience, _today)
    );
end $$;

-- The feature's `sql_load`.
create or replace function helpdesk.load_wording(_context jsonb) returns jsonb language plpgsql stable as $$
begin
    return helpdesk.approved_wording(
        _context->>'digest', _context->>'language', _context->>'audience', (_context->>'today')::date
    );
end $$;
