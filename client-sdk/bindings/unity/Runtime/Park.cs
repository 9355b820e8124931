using System;
using UnityEngine;
using static Plaza.Native;

namespace Plaza
{
    /// <summary>The park that a client is in now. It changes only in an update.</summary>
    public sealed unsafe class Park
    {
        internal const int NameSize = 64;
        const uint AllButBodies = ~(1u << 31);

        readonly PlazaClient client;

        internal Park(PlazaClient client) { this.client = client; }

        // Asked for each time, because the library frees the park when another session begins.
        IntPtr Handle
        {
            get
            {
                IntPtr park = plaza_client_park(client.Handle);
                if (park == IntPtr.Zero) throw new PlazaException(Status.State, "the client has no park until it is ready");
                return park;
            }
        }

        public ParkInfo Info
        {
            get
            {
                ParkInfo info;
                plaza_park_get_info(Handle, &info, sizeof(ParkInfo));
                return info;
            }
        }

        public bool TryGetVenue(int index, out Venue venue)
        {
            venue = default(Venue);
            fixed (Venue* to = &venue) return plaza_park_get_venue(Handle, index, to, sizeof(Venue)) != 0;
        }

        public bool TryGetFixture(int index, out Fixture fixture)
        {
            fixture = default(Fixture);
            fixed (Fixture* to = &fixture) return plaza_park_get_fixture(Handle, index, to, sizeof(Fixture)) != 0;
        }

        /// <summary>Platforms are numbered from 1.</summary>
        public bool TryGetPlatform(int number, out Platform platform)
        {
            platform = default(Platform);
            fixed (Platform* to = &platform) return plaza_park_get_platform(Handle, number, to, sizeof(Platform)) != 0;
        }

        /// <summary>What takes a platform from where it is at rest to where it is now: give it to a parent of its scenery.</summary>
        public bool TryLocatePlatform(int number, out Pose pose)
        {
            pose = Pose.identity;
            Platform platform;
            Placement place;
            if (!TryGetPlatform(number, out platform)) return false;
            if (plaza_world_locate(plaza_park_world(Handle), platform.group, client.Info.ServerTimeUs, &place) == 0) return false;
            pose = new Pose(Axes.ToUnity(place.position), Axes.ToRotation(place));
            return true;
        }

        /// <summary>Finds the first solid in the way of a sphere, or with a radius of 0 of a ray.</summary>
        public bool Cast(Vector3 from, Vector3 to, float radius, out ParkHit hit)
        {
            var probe = new Probe { center = Axes.ToPlaza(from), radius = radius };
            var filter = new Filter { timeUs = client.Info.ServerTimeUs, layers = AllButBodies };
            hit = default(ParkHit);
            fixed (ParkHit* found = &hit)
                return plaza_world_cast(plaza_park_world(Handle), &probe, Axes.ToPlaza(to - from), &filter, found) != 0;
        }
    }
}
