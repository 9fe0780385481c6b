-- Where a guest asked to be sent staff's replies. It is unproven, so it never signs anybody in or names them.
alter table helpdesk.conversations add column reply_address text;

-- A guest's network address, as the keyed hash that changes daily.
alter table helpdesk.escalations add column network text;
create index on helpdesk.escalations (network) where network is not null;

create index on helpdesk.deliveries (lower(address)) where staff_id is null;
