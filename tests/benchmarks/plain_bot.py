"""The baseline: it defers, trains in a thread, and builds a new figure for each reply.

It trains with Chalknet's engine and saves nothing, both of which are in its favour.
"""

import asyncio
import io
from itertools import pairwise, product

import discord
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from bot.discord_app.connection import point_at
from bot.settings import Settings
from engine.mlp.network import raw_outputs
from engine.mlp.training import train_many
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import hyperparameters_for
from lessons.mlp_lab.recipe import Recipe


def train_and_draw(seed, epochs):
    recipe = Recipe(seed=seed)
    data = load_data(recipe, ArrayStore())
    (result,) = train_many([hyperparameters_for(recipe, data, epochs)], [recipe.streams()], data)
    figure = Figure(figsize=(9, 9), dpi=100, layout="constrained")
    axes = figure.subplot_mosaic([["network", "network"], ["boundary", "curves"]])

    layers = [[(x, y - size / 2) for y in range(size)] for x, size in enumerate((2, 8, 8, 1))]
    links = [link for pair in pairwise(layers) for link in product(*pair)]
    axes["network"].add_collection(LineCollection(links, colors="grey"))
    axes["network"].scatter(*np.concatenate(layers).T, s=400, zorder=2)
    axes["network"].set_axis_off()

    x, y = np.meshgrid(*[np.linspace(-2, 2, 64)] * 2)
    heights = raw_outputs(result.network, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    axes["boundary"].contourf(x, y, np.tanh(heights), cmap="PRGn", alpha=0.4)
    axes["boundary"].contour(x, y, heights, [0], colors="black")
    for label in (0, 1):
        axes["boundary"].scatter(
            *data.train.x[data.train.y[:, 0] == label].T, label=f"class {label}"
        )
    axes["curves"].plot(result.train_loss, label="training")
    axes["curves"].plot(result.val_loss, label="validation")
    axes["curves"].set_xlabel("epoch")
    for name, each in axes.items():
        each.set_title(name)
    for name in ("boundary", "curves"):
        axes[name].legend(loc="upper right")
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    buffer.seek(0)
    return result.val_loss[-1], buffer


class PlainBot(discord.Client):
    async def setup_hook(self):
        tree = discord.app_commands.CommandTree(self)

        @tree.command(description="Train")
        async def train(interaction: discord.Interaction, epochs: int):
            await interaction.response.defer(ephemeral=True)
            loss, chart = await asyncio.to_thread(train_and_draw, interaction.user.id, epochs)
            embed = discord.Embed(description=f"Run done: validation loss {loss:.3f}")
            embed.set_image(url="attachment://chart.png")
            file = discord.File(chart, "chart.png")
            await interaction.edit_original_response(embed=embed, attachments=[file])

        await tree.sync()


if __name__ == "__main__":
    threadpool_limits(1)
    point_at(settings := Settings())
    PlainBot(intents=discord.Intents(guilds=True)).run(settings.token.get_secret_value())
