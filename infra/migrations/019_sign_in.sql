-- The desk's own sign-in made this account, so no host app knows its id.
alter table helpdesk.members add column made_here boolean not null default false;
create index on helpdesk.members (lower(coalesce(signed_in_as, email))) where not awaited;

-- Codes and one-time links. A row outlives its use by a day, since the rows are also what the limits count.
create table helpdesk.sign_in_codes (
    id uuid primary key default gen_random_uuid(),
    -- All three are keyed hashes. An operator's link is not mailed, and has no network.
    mailbox text not null,
    code text not null,
    network text,
    guesses integer not null default 0,
    created_at timestamptz not null,
    expires_at timestamptz not null
);
create index on helpdesk.sign_in_codes (mailbox);

create table helpdesk.sessions (
    id uuid primary key default gen_random_uuid(),
    member_id uuid not null references helpdesk.members on delete cascade,
    -- The mailbox that was proven, in lower case.
    email text not null,
    expires_at timestamptz not null
);
create index on helpdesk.sessions (member_id);
