"""Runs a session on a thread of its own, so that a long step never freezes the page."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from threading import Condition, Thread
from typing import Any

from city_sim.core.errors import InputError
from city_sim.core.kernel import when_compiling
from city_sim.core.system.users_code import failure_text
from city_sim.view.session import Picture, Session

_SECONDS_A_FRAME = {"day": 0.15, "week": 0.3, "month": 0.6}  # at least, while playing


class Driver:
    """Pages send it actions, and wait for its next picture. All of them see the same town."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._changed = Condition()
        self._actions: deque[Callable[[], None]] = deque()
        self._is_working = False
        self._status: dict[str, Any] = {"pace": "week", "problem": ""}
        self._status |= dict.fromkeys(("playing", "busy", "compiling"), False)
        self.picture: Picture = session.picture() | {"status": self._status}

    def next_picture(self, after: Picture, seconds: float) -> Picture:
        """The same one again, if none is drawn in that time."""
        with self._changed:
            self._changed.wait_for(lambda: self.picture is not after, seconds)
            return self.picture

    def act(self, message: list[Any]) -> None:
        """A page's message is an action's name, then its arguments."""
        name, *arguments = message
        session = self.session
        actions: dict[str, Callable[..., None]] = {
            "step": session.advance,
            "policy": session.set_policy,
            "shock": session.start_shock,
            "layer": session.colour_by,
            "building": session.choose_building,
            "occupant": session.choose_occupant,
            "dismiss": session.dismiss_cautions,
            "reset": session.reset,
        }
        with self._changed:
            if name in ("play", "pause", "reset"):
                self._say(playing=name == "play")
            if name == "pace":
                self._say(pace=arguments[0])
            if name in actions:
                self._actions.append(partial(actions[name], *arguments))
            if not self._is_working:
                self._is_working = True
                Thread(target=self._work, daemon=True).start()

    def _say(self, parts: Picture | None = None, **status: Any) -> None:
        with self._changed:
            self._status = self._status | status
            self.picture = self.picture | (parts or {}) | {"status": self._status}
            self._changed.notify_all()

    def _work(self) -> None:
        frame_due = 0.0
        while True:
            with self._changed:
                if self._status["playing"]:
                    self._changed.wait_for(lambda: self._actions, frame_due - time.monotonic())
                if self._actions:
                    action = self._actions.popleft()
                    self._say(problem="")
                elif self._status["playing"]:
                    pace = self._status["pace"]
                    action = partial(self.session.advance, pace)
                    frame_due = time.monotonic() + _SECONDS_A_FRAME[pace]
                else:
                    self._is_working = False
                    return
            self._do(action)

    def _do(self, action: Callable[[], None]) -> None:
        session = self.session
        self._say(busy=True)
        try:
            with when_compiling(lambda: self._say(compiling=True)):
                action()
                self._say(session.picture())
                # Not while arrow keys are still on their way to another building.
                if not self._actions and session.look_back():
                    self._say(session.picture())
        except InputError as error:
            self._say(problem=str(error))
        except Exception as error:
            self._say(problem=f"The view failed: {failure_text(error)}", playing=False)
        if not session.can_go_on:
            self._say(playing=False)
        self._say(busy=False, compiling=False)
