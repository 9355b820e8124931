using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct ParkInfo
    {
        fixed byte name[Park.NameSize];
        Vec3 min, max;
        float maxSpeed, jumpHeight, avatarRadius, avatarHeight, stepHeight, slopeLimit, gravity;
        int canFly, enterAnywhere, venueCount, platformCount, fixtureCount;
        uint revision;
        int missingMeshes;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        /// <summary>The boundary's bottom is ground.</summary>
        public Bounds Boundary => Axes.ToUnity(min, max);
        public float MaxSpeed => maxSpeed;
        public float JumpHeight => jumpHeight;
        public float AvatarRadius => avatarRadius;
        public float AvatarHeight => avatarHeight;
        public float StepHeight => stepHeight;
        /// <summary>In degrees, like a CharacterController's.</summary>
        public float SlopeLimit => slopeLimit * (float)(180 / Math.PI);
        public float Gravity => gravity;
        public bool CanFly => canFly != 0;
        public bool EnterAnywhere => enterAnywhere != 0;
        public int VenueCount => venueCount;
        public int PlatformCount => platformCount;
        public int FixtureCount => fixtureCount;
        /// <summary>Counts the changes to fixtures.</summary>
        public uint Revision => revision;
        public int MissingMeshes => missingMeshes;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Venue
    {
        fixed byte name[Park.NameSize];
        Vec3 position;
        float yaw;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        public Vector3 Position => Axes.ToUnity(position);
        public float Yaw => Axes.YawToUnity(yaw);
        public Quaternion Rotation => Axes.YawToRotation(yaw);
    }

    public enum FixtureKind { Removed = 0, Solid = 1, Zone = 2 }

    /// <summary>One collider of the park.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Fixture
    {
        fixed byte name[Park.NameSize];
        ulong collider;
        Vec3 min, max;
        FixtureKind kind;
        int venue, platform;
        uint revision;
        int key;
        MovementMode mode;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        /// <summary>False while its mesh is on the way.</summary>
        public bool Arrived => collider != 0;
        /// <summary>With the fixture's platform at rest.</summary>
        public Bounds Bounds => Axes.ToUnity(min, max);
        public FixtureKind Kind => kind;
        /// <summary>The index of the fixture's venue, or -1.</summary>
        public int Venue => venue;
        /// <summary>The number of the platform that it moves with, or 0.</summary>
        public int Platform => platform;
        public uint Revision => revision;
        /// <summary>From 1 to 30 for a gate, which is a solid that is open to those who have that key. Else 0.</summary>
        public int Key => key;
        /// <summary>What a zone gives.</summary>
        public MovementMode Mode => mode;
    }

    /// <summary>An avatar that is held Still falls and rides platforms, but goes nowhere by itself.</summary>
    public enum MovementMode { Walk = 0, Climb = 1, Swim = 2, Fly = 3, Still = 4 }

    /// <summary>The park's limits, as the rules and the zones that an avatar is in have changed them.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Movement
    {
        float maxSpeed, jumpHeight, gravity, scale;
        MovementMode mode;
        uint keys;

        public float MaxSpeed => maxSpeed;
        public float JumpHeight => jumpHeight;
        public float Gravity => gravity;
        /// <summary>Of the avatar's radius and height.</summary>
        public float Scale => scale;
        public MovementMode Mode => mode;

        /// <summary>Whether gates with this <see cref="Fixture.Key"/> are open.</summary>
        public bool HasKey(int key) => key > 0 && key < 32 && (keys >> key & 1) != 0;
    }

    /// <summary>A lift, a door or a roundabout.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Platform
    {
        fixed byte name[Park.NameSize];
        internal ulong group;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct ParkHit
    {
        ulong collider, user;
        Vec3 point, normal;
        float distance;
        uint piece;

        public int Fixture => (int)user;
        public Vector3 Point => Axes.ToUnity(point);
        public Vector3 Normal => Axes.ToUnity(normal);
        public float Distance => distance;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Placement
    {
        public Vec3 x, y, z, position;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Probe
    {
        public Vec3 center;
        public fixed float axes[9];
        public float radius;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Filter
    {
        public long timeUs;
        public ulong only, except;
        public uint layers, parts, flags;
        public fixed uint reserved[3];
    }
}
