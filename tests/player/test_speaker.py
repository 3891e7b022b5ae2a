import numpy as np
import pytest

pygame = pytest.importorskip("pygame")

RAMP = np.linspace(0.1, 1, 96_000, dtype=np.float32).reshape(-1, 2)
FRAMES = np.split(RAMP, 60)


class Channel(list):
    is_full = is_busy = False

    def get_queue(self):
        return self.is_full

    def get_busy(self):
        return self.is_busy

    def queue(self, sound):
        self.append(np.frombuffer(sound.get_raw(), np.float32).reshape(-1, 2))

    def play(self, sound):
        self.is_full, self.is_busy = False, True
        self.queue(sound)


@pytest.fixture
def channel():
    return Channel()


@pytest.fixture
def speaker(channel, monkeypatch):
    from gaffe._player.speaker import Speaker

    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(pygame.mixer, "Channel", lambda number: channel)
    yield Speaker()
    pygame.quit()


def test_the_mixer_gets_every_sample_in_order(speaker, channel):
    for number, frame in enumerate(FRAMES):
        channel.is_full = number % 5 == 2
        speaker.play(frame)
    heard = np.trim_zeros(np.concatenate(channel).ravel())
    assert len(heard) > 0.95 * RAMP.size and (heard == RAMP.ravel()[: len(heard)]).all()


def test_a_device_that_falls_behind_gets_only_the_newest_samples(speaker, channel):
    channel.is_busy = True
    for frame in FRAMES:
        channel.is_full = frame is not FRAMES[-1]
        speaker.play(frame)
    assert len(channel[0]) < 4800 and (channel[0] == RAMP[-len(channel[0]) :]).all()


def test_a_channel_that_has_missed_its_waiting_sound_is_started_again(speaker, channel):
    channel.is_full = True
    for frame in FRAMES[:3]:
        speaker.play(frame)
    assert channel.is_busy
