"""The latency of look-ups while many clients make them at once."""

import asyncio
import random
import time

import grpc
import numpy as np

from eventrec.v1 import eventrec_pb2 as pb
from eventrec.v1.eventrec_pb2_grpc import EventrecStub


def latencies(address, albums, *, clients=32, pause=0.0, seconds=5):
    """The median and 99th percentile in seconds, and the calls a second. Each client pauses between its calls."""

    async def ask(seed, times):
        draw, end = random.Random(seed), time.monotonic() + seconds
        async with grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            stub = EventrecStub(channel)
            await channel.channel_ready()
            while time.monotonic() < end:
                await asyncio.sleep(draw.uniform(0, 2 * pause))
                album = draw.choice(albums)
                call, request = draw.choice(
                    [
                        (stub.GetPhoto, pb.GetPhotoRequest(uri=album.cover.uri)),
                        (stub.GetAlbum, pb.AlbumRef(uri=album.folder_uris[0])),
                        (stub.ListAlbums, pb.ListAlbumsRequest(event=album.event, page=pb.Page(size=20))),
                        (stub.ListAlbums, pb.ListAlbumsRequest(since=album.start[:7], until=album.start[:7])),
                        (stub.GetStatus, pb.StatusRequest()),
                    ]
                )
                started = time.perf_counter()
                await call(request)
                times.append(time.perf_counter() - started)

    async def crowd():
        times = []
        await asyncio.gather(*(ask(seed, times) for seed in range(clients)))
        return times

    times = asyncio.run(crowd())
    return *np.percentile(times, [50, 99]), len(times) / seconds
