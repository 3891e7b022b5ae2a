"""A pygame program that owns the loop and drives a Show: `python embed.py`. Click to make the frog jump."""

from pathlib import Path

import pygame

import gaffe

film = gaffe.load(Path(__file__).with_name("embed.g"))
show = film.start()

pygame.display.init()
screen = pygame.display.set_mode(film.size)
clock = pygame.Clock()

while not pygame.event.peek(pygame.QUIT):
    for event in pygame.event.get(exclude=pygame.QUIT):
        if event.type == pygame.MOUSEBUTTONDOWN:
            show.send("signal", name="jump")

    # The program moves the fly; the script makes the frog watch it.
    show.set("fly", at=pygame.mouse.get_pos())
    show.advance(clock.tick(60) / 1000)

    screen.blit(pygame.image.frombuffer(show.picture(), film.size, "RGBX"))
    pygame.display.set_caption(f"Jumps: {show.get('jumps')}")
    pygame.display.flip()

pygame.quit()
