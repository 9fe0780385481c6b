alter table helpdesk.members
    add column whatsapp text,
    -- What the member sends from their phone to link it.
    add column whatsapp_code text unique,
    add column whatsapp_code_until timestamptz;
create index on helpdesk.members (whatsapp) where whatsapp is not null;

-- Until now a sheet's number was stored only for staff, and for others only as last imported.
update helpdesk.members m
set whatsapp = case when exists (select from helpdesk.staff where member_id = m.id)
                    then (select whatsapp from helpdesk.staff where member_id = m.id) else imported->>'whatsapp' end
where imported ? 'whatsapp' or id in (select member_id from helpdesk.staff);

-- One person's chat with the desk's number. Somebody with a username may show no number.
create table helpdesk.whatsapp_chats (
    id uuid primary key default gen_random_uuid(),
    member_id uuid not null references helpdesk.members on delete cascade,
    number text unique,
    user_id text unique,
    linked boolean not null default false,
    stopped boolean not null default false,
    -- The times of their last message and of their last STOP or START, by WhatsApp's clock.
    wrote_at timestamptz not null,
    switched_at timestamptz,
    templated_at timestamptz
);
create index on helpdesk.whatsapp_chats (member_id);

alter table helpdesk.conversations add column whatsapp_chat_id uuid references helpdesk.whatsapp_chats on delete set null;
create index on helpdesk.conversations (whatsapp_chat_id) where whatsapp_chat_id is not null;

-- The messages that have come, so that a repeat is known. `key` is a digest, since WhatsApp's ids hold the number.
create table helpdesk.whatsapp_inbox (
    key text primary key,
    chat_id uuid not null references helpdesk.whatsapp_chats on delete cascade,
    done boolean not null default false,
    taken_at timestamptz not null
);
create index on helpdesk.whatsapp_inbox (chat_id);

create table helpdesk.whatsapp_outbox (
    id bigint generated always as identity primary key,
    chat_id uuid not null references helpdesk.whatsapp_chats on delete cascade,
    key text not null,
    conversation_id uuid references helpdesk.conversations on delete cascade,
    -- Either a staff reply or a notice, or else the content itself.
    message_id uuid references helpdesk.messages on delete cascade,
    content jsonb,
    -- It goes in spite of STOP and the daily cap.
    pressing boolean not null default false,
    -- `held` waits for the member to write again.
    status text not null default 'queued' check (status in ('queued', 'held', 'sent', 'delivered', 'read', 'failed')),
    detail text,
    provider_id text,
    -- New for each attempt. Meta repeats it in its reports.
    attempt uuid,
    taken_until timestamptz,
    queued_at timestamptz not null,
    unique (chat_id, key)
);
create index on helpdesk.whatsapp_outbox (conversation_id);
create index on helpdesk.whatsapp_outbox (message_id);
create index on helpdesk.whatsapp_outbox (provider_id);
create index on helpdesk.whatsapp_outbox (attempt);
create index on helpdesk.whatsapp_outbox (chat_id) where status in ('queued', 'held');

create table helpdesk.whatsapp_media (
    message_id uuid primary key references helpdesk.messages on delete cascade,
    media_type text not null,
    data bytea not null
);

create table helpdesk.whatsapp_use (
    day date primary key,
    sent integer not null
);

alter table helpdesk.whatsapp_receipts add column code text, add column read boolean not null default false;
