"""Polls the Bot API, and delivers the answers.

The library's own polling loop is not used: it deletes any webhook unasked, and cannot say why it has stopped.
"""

import asyncio
import logging
import re
import signal
import warnings
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from itertools import count
from typing import TypeVar

from telegram import Bot, LinkPreviewOptions, Message
from telegram.error import BadRequest, Conflict, Forbidden, InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from warehouse.errors import WarehouseError
from warehouse.outlets.telegram.commands import Commands
from warehouse.outlets.telegram.contract import TelegramSettings
from warehouse.settings import Settings

T = TypeVar("T")
_log = logging.getLogger(__name__)
_POLL_SECONDS = 25
_LONGEST_BACKOFF_SECONDS = 60
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(.*)", re.DOTALL)


def serve(settings: Settings, commands: Commands) -> None:
    """Until Ctrl-C or SIGTERM."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(settings))
    # The libraries log each URL, token included, below WARNING.
    handler.addFilter(lambda record: record.levelno >= logging.WARNING or record.name.startswith("warehouse."))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    warnings.filterwarnings("ignore", message=".*retry_after")
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(_Service(settings, commands).run())


class _Redacting(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return _redact(self._settings, super().format(record))


def _redact(settings: Settings, text: str) -> str:
    """In a URL the token's colon may be encoded."""
    return settings.redact(re.sub("%3A", ":", text, flags=re.IGNORECASE))


class _Service:
    def __init__(self, settings: Settings, commands: Commands) -> None:
        self._settings, self._commands = settings, commands
        own, guards = settings.of(TelegramSettings), settings.guards
        self._url = own.api_url.rstrip("/")
        sending, polling = (
            HTTPXRequest(connect_timeout=guards.connect_seconds, read_timeout=guards.read_seconds) for _ in range(2)
        )
        token = own.token.get_secret_value()
        self._bot = Bot(token, f"{self._url}/bot", f"{self._url}/file/bot", sending, polling)
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._answering: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        task = asyncio.current_task()
        assert task is not None
        # Windows has no such handlers.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        try:
            await self._ask(self._bot.initialize, self._settings.guards.attempts)
            chats = len(self._settings.of(TelegramSettings).chat_ids)
            _log.info("@%s is listening; chats in telegram.chat_ids: %s. Ctrl-C stops it.", self._bot.username, chats)
            await self._poll()
        except InvalidToken:
            raise WarehouseError(f"{self._url} does not know this bot. Check telegram.token.") from None
        except Conflict as error:
            raise WarehouseError(
                f"Another program or a webhook takes this bot's messages; stop it. ({error})"
            ) from None
        except TelegramError as error:
            raise WarehouseError(_redact(self._settings, f"The Bot API at {self._url} failed: {error}")) from None
        finally:
            self._commands.stop()
            for answering in self._answering:
                answering.cancel()
            await self._bot.shutdown()

    async def _poll(self) -> None:
        offset = None

        async def take() -> None:
            nonlocal offset
            for update in await self._bot.get_updates(offset, timeout=_POLL_SECONDS, allowed_updates=["message"]):
                offset = update.update_id + 1
                if update.message and update.message.text:
                    task = asyncio.create_task(self._answer(update.message, update.message.text))
                    self._answering.add(task)
                    task.add_done_callback(self._answering.discard)

        while True:
            await self._ask(take, None)

    async def _answer(self, message: Message, text: str) -> None:
        match = _COMMAND.match(text)
        command, addressee, words = match.groups("") if match else ("", "", "")
        is_small_talk = not command and message.chat.type != message.chat.PRIVATE
        if is_small_talk or addressee.lower() not in ("", self._bot.username.lower()):
            return
        async for answer in self._commands.answers(message.chat_id, command.lower(), words):
            await self._send(message, answer)

    async def _send(self, asked: Message, text: str) -> None:
        plain = LinkPreviewOptions(is_disabled=True)
        # While a chat is told to wait, all of its messages wait, in order.
        async with self._turns[asked.chat_id]:
            try:
                await self._ask(
                    lambda: asked.reply_html(text, do_quote=False, link_preview_options=plain),
                    self._settings.guards.attempts,
                )
            except TelegramError as error:
                _log.error("A message to chat %s was not delivered: %s", asked.chat_id, error)

    async def _ask(self, request: Callable[[], Awaitable[T]], attempts: int | None) -> T:
        """A wait that Telegram asks for does not count as an attempt."""
        failures = count(1)
        while True:
            try:
                return await request()
            except RetryAfter as error:
                asked = error.retry_after
                wait = asked.total_seconds() if isinstance(asked, timedelta) else asked
                _log.warning("Telegram asks for a wait of %g s.", wait)
            except (BadRequest, Conflict, Forbidden, InvalidToken):
                raise
            except TelegramError as error:
                if (failed := next(failures)) == attempts:
                    raise
                backoff = max(self._settings.guards.backoff_seconds, 0.1) * 2 ** min(failed - 1, 10)
                wait = min(backoff, _LONGEST_BACKOFF_SECONDS)
                _log.warning("The Bot API failed (%s); trying again in %g s.", error, wait)
            await asyncio.sleep(wait)
