using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    public enum SayScope { Nearby = 0, Venue = 1, Direct = 2 }

    public enum HoldingKind { Item = 0, Counter = 1 }

    public enum RelationKind { None = 0, Pinned = 1, Blocked = 2 }

    [Flags]
    public enum ActionFlags
    {
        /// <summary>The avatar first turns to its target, and faces it throughout.</summary>
        Face = 1,
        /// <summary>Walking away interrupts the action.</summary>
        Still = 2,
    }

    /// <summary>An emote, a greeting or anything else that an avatar plays.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct AvatarAction
    {
        fixed byte name[Field.KeySize];
        PlazaId target;
        int durationMs, priority;
        ActionFlags flags;
        uint number;
        double playedS;

        /// <summary>An action with an empty name only interrupts.</summary>
        public AvatarAction(string name) : this()
        {
            fixed (byte* bytes = this.name) Utf8.Write(name, bytes, Field.KeySize);
        }

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        public PlazaId Target { get => target; set => target = value; }
        /// <summary>With 0 the action lasts until it is interrupted.</summary>
        public int DurationMs { get => durationMs; set => durationMs = value; }
        /// <summary>Up to 99 for a client.</summary>
        public int Priority { get => priority; set => priority = value; }
        public ActionFlags Flags { get => flags; set => flags = value; }
        public uint Number => number;
        /// <summary>Time into the action at the moment shown. Negative during the turn to its target.</summary>
        public double PlayedSeconds => playedS;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Prop
    {
        PlazaId id;
        fixed byte name[Park.NameSize];
        fixed byte model[Field.TextSize];
        Vec3 position;
        float yaw, reach;
        uint reserved;

        public PlazaId Id => id;
        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        public string Model { get { fixed (byte* bytes = model) return Utf8.Read(bytes); } }
        public Vector3 Position => Axes.ToUnity(position);
        public float Yaw => Axes.YawToUnity(yaw);
        public Quaternion Rotation => Axes.YawToRotation(yaw);
        /// <summary>0 if the prop cannot be interacted with.</summary>
        public float Reach => reach;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct VenueState
    {
        int occupancy, capacity, teleport;

        public int Occupancy => occupancy;
        /// <summary>0 for any number.</summary>
        public int Capacity => capacity;
        /// <summary>Whether <see cref="PlazaClient.Travel"/> may go there.</summary>
        public bool Teleport => teleport != 0;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Relation
    {
        PlazaId contact, avatar;
        fixed byte name[48];
        RelationKind relation;
        int online;

        public PlazaId Contact => contact;
        /// <summary>The contact's avatar, if it is pinned and in the park.</summary>
        public PlazaId Avatar => avatar;
        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        public RelationKind Kind => relation;
        public bool Online => online != 0;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Holding
    {
        fixed byte name[Field.KeySize];
        long count;
        HoldingKind kind;
        uint reserved;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        public long Count => count;
        public HoldingKind Kind => kind;
    }
}
