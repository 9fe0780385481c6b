alter table helpdesk.members
    -- The address in their latest token. `email` follows it when it changes.
    add column signed_in_as text,
    -- Staff gave them another address, and nobody has signed in with it yet. Whoever does gets the plan.
    add column readdressed boolean not null default false,
    -- The cells of their row in the lists imported so far. Only a cell that has changed is saved again.
    add column imported jsonb;
create index on helpdesk.members ((imported->>'email'));

-- A role belongs to the mailbox in `email`, and `member_id` is only the account that used it last.
alter table helpdesk.staff
    -- The operator named the account by its id, so the role is that account's however it signs in.
    add column by_account boolean not null default false,
    -- Nobody has signed in through this mailbox since it was given the role.
    add column awaited boolean not null default true;
create index on helpdesk.staff (lower(email));

-- Only an id can have named somebody with no address, or a demo admin, whose address is made from the id.
update helpdesk.staff s
set email = coalesce(s.email, m.email), awaited = m.awaited,
    by_account = coalesce(coalesce(s.email, m.email) = 'admin-' || left(m.id::text, 8) || '@example.org', true)
from helpdesk.members m where m.id = s.member_id;
