import re
from typing import Any

from pydantic import Field, SecretStr, field_validator

from warehouse.contracts import Section


class TelegramSettings(Section):
    token: SecretStr = Field(SecretStr(""), description="The bot's token, from @BotFather. Best given as a variable.")
    chat_ids: tuple[int, ...] = Field((), description="The chats that the bot answers. It tells any other its own id.")
    api_url: str = Field("https://api.telegram.org", pattern=r"^https?://[^@\s]+$", description="The Bot API server.")
    check_seconds: float = Field(
        60, ge=0, description="How long one /check_quality reads silver. The next goes on where it stopped."
    )

    @field_validator("token")
    @classmethod
    def _fits_a_url(cls, token: SecretStr) -> SecretStr:
        text = token.get_secret_value().strip()
        if not re.fullmatch(r"[A-Za-z0-9:_-]*", text):
            raise ValueError("a token has only letters, digits, a colon, - and _")
        return SecretStr(text)

    @field_validator("chat_ids", mode="before")
    @classmethod
    def _one_or_many(cls, ids: Any) -> Any:
        return (ids,) if isinstance(ids, int) else ids


SETTINGS = TelegramSettings
