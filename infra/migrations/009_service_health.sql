-- When a delivery was last tried and why that failed, so that Status can go by what happened.
alter table helpdesk.deliveries add column tried_at timestamptz, add column fault text;
alter table helpdesk.whatsapp_receipts add column fault text;

update helpdesk.deliveries
set tried_at = first_tried_at, fault = case when status in ('queued', 'failed') then 'other' end
where first_tried_at is not null and status in ('queued', 'failed', 'accepted', 'delivered');

create index on helpdesk.deliveries (channel, tried_at) where tried_at is not null;
create index on helpdesk.deliveries (provider_id) where channel = 'email';
