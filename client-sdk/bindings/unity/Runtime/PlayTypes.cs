using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    [Flags]
    public enum ShownFlags
    {
        Asleep = 1,
        /// <summary>It is where this client's own simulation has it, or on its way back from there.</summary>
        Predicted = 2,
        /// <summary>It has appeared, or been put somewhere, in the last update.</summary>
        Jumped = 4,
    }

    /// <summary>One of the server's bodies, where it is to be drawn.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ShownBody
    {
        PlazaId id;
        long sourceTimeUs;
        Vec3 position;
        Quat rotation;
        Vec3 velocity, spin;
        float steer, correction;
        ShownFlags flags;

        public PlazaId Id => id;
        /// <summary>The moment that is shown, on the clock of <see cref="PlazaClient.Update(long)"/>.</summary>
        public long SourceTimeUs => sourceTimeUs;
        /// <summary>Of its shape's origin.</summary>
        public Vector3 Position => Axes.ToUnity(position);
        public Quaternion Rotation => Axes.ToUnity(rotation);
        public Vector3 Velocity => Axes.ToUnity(velocity);
        /// <summary>In radians a second, like a Rigidbody's.</summary>
        public Vector3 AngularVelocity => Axes.ToUnity(spin) * -1;
        /// <summary>Of a kart's front wheels, in degrees to the right, like a WheelCollider's.</summary>
        public float SteerAngle => Axes.YawToUnity(steer);
        /// <summary>How far news has moved it in the last update. That is blended in.</summary>
        public float Correction => correction;
        public ShownFlags Flags => flags;
    }

    /// <summary>Park is from the park's file, with any shape. A Piece has the model of what broke.</summary>
    public enum BodyForm { Box = 0, Sphere = 1, Capsule = 2, Cylinder = 3, Kart = 4, Park = 5, Piece = 6 }

    [Flags]
    public enum BodyUses { Kick = 1, Carry = 2, Board = 4 }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct BodyInfo
    {
        fixed byte name[Park.NameSize];
        fixed byte model[Field.TextSize];
        PlazaId holder;
        Vec3 min, max;
        float mass;
        BodyForm form;
        BodyUses uses;
        int seatCount;
        uint seatsTaken, reserved;

        public string Name { get { fixed (byte* bytes = name) return Utf8.Read(bytes); } }
        /// <summary>What the rules would have it look like. May be empty.</summary>
        public string Model { get { fixed (byte* bytes = model) return Utf8.Read(bytes); } }
        public PlazaId Holder => holder;
        /// <summary>About its origin.</summary>
        public Bounds Bounds => Axes.ToUnity(min, max);
        /// <summary>0 if nothing pushes it.</summary>
        public float Mass => mass;
        public BodyForm Form => form;
        public BodyUses Uses => uses;
        public int SeatCount => seatCount;

        public bool IsSeatTaken(int seat) => seat >= 0 && seat < seatCount && (seatsTaken >> seat & 1) != 0;
    }

    public enum StanceKind { OnFoot = 0, Seated = 1, Down = 2 }

    [StructLayout(LayoutKind.Sequential)]
    public struct Stance
    {
        PlazaId seatOf, held;
        Vec3 root;
        Quat rotation;
        float scale;
        StanceKind kind;
        int seat;

        /// <summary>The body or the prop that the avatar sits on.</summary>
        public PlazaId SeatOf => seatOf;
        public PlazaId Held => held;
        /// <summary>The middle of its body when it is down, which is the same for everyone. Else its position.</summary>
        public Vector3 Root => Axes.ToUnity(root);
        /// <summary>Of the whole avatar: with its seat, or as it lies.</summary>
        public Quaternion Rotation => Axes.ToUnity(rotation);
        public float Scale => scale;
        public StanceKind Kind => kind;
        /// <summary>From 0, which drives a kart.</summary>
        public int Seat => seat;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct VehicleInput
    {
        public float throttle, steer, brake, handbrake;
    }
}
