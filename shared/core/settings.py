"""Secrets and addresses, read from the environment. What a desk says and allows is in `desk`."""

import os
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, ValidationError, model_validator

from shared.core.errors import Invalid
from shared.core.models import Model, explain

Role = Literal["small", "large", "fallback", "embedding"]


@dataclass(frozen=True)
class HostedModel:
    """A vendor's model, with the names that a message about it needs."""

    id: str
    role: Role
    vendor: str
    setting: str  # The variable that chooses it.
    key_setting: str
    other_settings: tuple[str, ...] = ()  # Other variables whose values the model must accept.
    address_setting: str | None = None  # For a server that the operator chose.
    context_tokens: int | None = None  # None when it holds any prompt that the desk makes.
    price: tuple[float, float] | None = None  # US dollars for a million tokens in and out.


class Settings(Model):
    """Each field is the environment variable of the same name, in capitals."""

    model_config = ConfigDict(frozen=True, alias_generator=str.upper, validate_by_name=True)

    helpdesk_desk: str = "bma"
    helpdesk_url: str = ""
    helpdesk_embeddings: Literal["gemini", "openai", "local", "multilingual", "none"] = "gemini"
    helpdesk_reranker: Literal["auto", "none"] = "auto"
    helpdesk_secret: str = Field("", repr=False)
    helpdesk_address_header: str = ""
    helpdesk_demo: bool = False
    helpdesk_served: bool = False  # By `helpdesk serve`, which sets it.
    helpdesk_sign_in: Literal["auto", "own", "host"] = "auto"
    # Resend's free plan sends 100 e-mails a day, and the rest is kept for alerts.
    sign_in_codes_per_day: int = Field(60, ge=0)

    database_url: str = Field("", repr=False)
    upstash_redis_rest_url: str = ""
    upstash_redis_rest_token: str = Field("", repr=False)
    cron_secret: str = Field("", repr=False)

    supabase_url: str = ""
    supabase_jwt_secret: str = Field("", repr=False)
    supabase_jwt_issuer: str = ""
    supabase_anon_key: str = ""

    gemini_api_key: str = Field("", repr=False)
    google_gemini_base_url: str = ""
    gemini_small_model: str = "gemini-3.5-flash-lite"
    gemini_large_model: str = "gemini-helium"
    gemini_embedding_model: str = "gemini-embedding-2"
    gemini_thinking_level: str = "minimal"

    openai_base_url: str = Field("https://api.openai.com/v1", pattern=r"^https?://[^\s/]+\S*$", repr=False)
    openai_api_key: str = Field("", repr=False)
    openai_model: str = ""
    openai_embedding_model: str = ""
    openai_context_tokens: int | None = Field(None, ge=2048)
    openai_price_in: float | None = Field(None, ge=0)
    openai_price_out: float | None = Field(None, ge=0)

    ai_tier_mode: Literal["auto", "tier1_only", "tier2_only", "tier3_only"] = "auto"
    ai_cooldown_base_sec: float = Field(30, gt=0)
    ai_deadline_sec: float = Field(5, gt=0)
    ai_cache_ttl_sec: int = Field(3600, ge=0)
    ai_cache_max_size: int = Field(500, ge=0)

    mail_from: str = ""
    smtp_url: str = Field("", repr=False)
    resend_api_key: str = Field("", repr=False)
    resend_api_url: str = "https://api.resend.com"
    resend_from: str = ""
    resend_webhook_secret: str = Field("", repr=False)
    operator_email: str = ""

    whatsapp_token: str = Field("", repr=False)
    whatsapp_phone_number_id: str = ""
    whatsapp_app_secret: str = Field("", repr=False)
    whatsapp_verify_token: str = Field("", repr=False)
    whatsapp_api_url: str = "https://graph.facebook.com/v26.0"
    whatsapp_number: str = ""
    whatsapp_alert_template: str = "helpdesk_alert"
    whatsapp_reply_template: str = "helpdesk_reply"
    whatsapp_template_language: str = "en"

    gupshup_api_key: str = Field("", repr=False)
    gupshup_api_url: str = "https://api.gupshup.io"
    gupshup_app_name: str = ""
    gupshup_source: str = ""
    gupshup_template_id: str = ""
    gupshup_reply_template_id: str = ""
    gupshup_callback_secret: str = Field("", repr=False)

    @model_validator(mode="after")
    def _other_model_is_whole(self) -> Self:
        located = self.openai_api_key or "openai_base_url" in self.model_fields_set
        if (self.openai_model or self.openai_embedding_model) and not located:
            raise ValueError("Set OPENAI_BASE_URL to the model's server, or OPENAI_API_KEY for OpenAI's own")
        if self.helpdesk_embeddings == "openai" and not self.openai_embedding_model:
            raise ValueError("HELPDESK_EMBEDDINGS=openai needs OPENAI_EMBEDDING_MODEL")
        if (self.openai_price_in is None) != (self.openai_price_out is None):
            raise ValueError("Set both OPENAI_PRICE_IN and OPENAI_PRICE_OUT")
        return self

    @property
    def sender(self) -> str:
        return self.mail_from or self.resend_from

    @property
    def mails_codes(self) -> bool:
        """Any mailbox can become a member this way, so a desk with a host app must ask for it."""
        has_host = self.supabase_url or (self.issuer and not self.helpdesk_demo)
        wanted = self.helpdesk_sign_in == "own" or (self.helpdesk_sign_in == "auto" and not has_host)
        return bool(
            wanted and self.helpdesk_secret and self.sender and (self.smtp_url or self.resend_api_key)
        )

    @property
    def issuer(self) -> str:
        """Who signs a host app's tokens. Empty when there is none."""
        return self.supabase_jwt_issuer or (self.supabase_url and f"{self.supabase_url.rstrip('/')}/auth/v1")

    @property
    def writing_models(self) -> dict[str, HostedModel]:
        """By id, in the order in which they are tried. Empty when none is set up."""
        thinking = ("GEMINI_THINKING_LEVEL",)
        chosen = [
            _gemini(self.gemini_small_model, "small", thinking),
            _gemini(self.gemini_large_model, "large", thinking),
        ]
        models = {model.id: model for model in chosen if self.gemini_api_key}
        if self.openai_model:
            other = self._other(self.openai_model, "fallback" if models else "small", "OPENAI_MODEL", models)
            models[other.id] = replace(
                other,
                other_settings=("OPENAI_CONTEXT_TOKENS",),
                context_tokens=self.openai_context_tokens,
                price=other.price
                if self.openai_price_in is None or self.openai_price_out is None
                else (self.openai_price_in, self.openai_price_out),
            )
        return models

    @property
    def embedding_model(self) -> HostedModel | None:
        """None when there are no vectors, or a model in this process makes them."""
        if self.helpdesk_embeddings == "openai":
            name = self.openai_embedding_model
            return self._other(name, "embedding", "OPENAI_EMBEDDING_MODEL", self.writing_models)
        hosted = self.helpdesk_embeddings == "gemini" and self.gemini_api_key
        return _gemini(self.gemini_embedding_model, "embedding") if hosted else None

    @property
    def hosted_models(self) -> list[HostedModel]:
        return [*self.writing_models.values(), *filter(None, [self.embedding_model])]

    @property
    def ai_switched_off(self) -> bool:
        return self.ai_tier_mode in ("tier2_only", "tier3_only")

    def _other(self, name: str, role: Role, setting: str, taken: Container[str]) -> HostedModel:
        """Health is kept by id, so two models of one name get different ids."""
        return HostedModel(
            f"{name} ({role})" if name in taken else name,
            role,
            urlsplit(self.openai_base_url).netloc.rpartition("@")[2],
            setting,
            "OPENAI_API_KEY",
            address_setting="OPENAI_BASE_URL",
            price=None if self.openai_api_key else (0, 0),  # With no key there is nobody to bill.
        )

    @classmethod
    def read(cls, environment: Mapping[str, str] = os.environ) -> Self:
        # Dashboards save a cleared variable as an empty one.
        given = {name: value for name, value in environment.items() if value}
        if "OPENAI_EMBEDDING_MODEL" in given:
            given.setdefault("HELPDESK_EMBEDDINGS", "openai")
        # Vercel knows the address before the operator does, which saves deploying twice.
        if host := given.get("VERCEL_PROJECT_PRODUCTION_URL"):
            given.setdefault("HELPDESK_URL", f"https://{host}")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise Invalid(f"A setting is wrong. {explain(error)}") from None


def _gemini(id: str, role: Role, other_settings: tuple[str, ...] = ()) -> HostedModel:
    return HostedModel(id, role, "Gemini", f"GEMINI_{role.upper()}_MODEL", "GEMINI_API_KEY", other_settings)
