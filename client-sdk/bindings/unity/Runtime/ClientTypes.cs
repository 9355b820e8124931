using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    public enum ClientState { Offline = 0, Connecting = 1, Ready = 2, Inside = 3, Leaving = 4 }

    public enum Playback
    {
        /// <summary>Replays the path that was taken, behind a delay that follows the connection.</summary>
        Faithful = 0,
        /// <summary>Predicts where the avatar is now, and blends its mistakes away.</summary>
        Live = 1,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct ClientInfo
    {
        PlazaId avatar;
        long serverTimeUs;
        ulong snapshots;
        ClientState state;
        int maxVisible;
        float viewRadius;
        int uploadIntervalMs, snapshotIntervalMs, roundTripMs, delayMs, held, interrupted, queuePosition;
        ulong room;
        long parkTimeUs;
        int stageDelayMs;
        uint reserved;

        /// <summary>The client's own avatar.</summary>
        public PlazaId Avatar => avatar;
        public long ServerTimeUs => serverTimeUs;
        public ulong Snapshots => snapshots;
        public ClientState State => state;
        public int MaxVisible => maxVisible;
        public float ViewRadius => viewRadius;
        public int UploadIntervalMs => uploadIntervalMs;
        public int SnapshotIntervalMs => snapshotIntervalMs;
        public int RoundTripMs => roundTripMs;
        /// <summary>The delay of faithful playback.</summary>
        public int DelayMs => delayMs;
        /// <summary>The built-in capsule waits for the geometry around it to arrive.</summary>
        public bool Held => held != 0;
        public bool Interrupted => interrupted != 0;
        /// <summary>From 1 while it waits for a seat, or 0.</summary>
        public int QueuePosition => queuePosition;
        /// <summary>In a fleet, the room's id, which stays the same on any server. Otherwise 0.</summary>
        public ulong Room => room;
        /// <summary>The clock that the rules and every client share, since 1970, at the last update. 0 until Ready.</summary>
        public long ParkTimeUs => parkTimeUs;
        /// <summary>Every client draws performers this long behind the park's clock, if its link allows.</summary>
        public int StageDelayMs => stageDelayMs;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct AvatarPose
    {
        public const int Grounded = 0, Airborne = 1, Climbing = 253, Swimming = 254, Flying = 255;

        Vec3 position;
        float yaw;
        int state;
        uint user;
        int platform;

        public AvatarPose(Vector3 position, float yaw) : this()
        {
            Position = position;
            Yaw = yaw;
        }

        /// <summary>The position of the feet, in the world even on a platform.</summary>
        public Vector3 Position { get => Axes.ToUnity(position); set => position = Axes.ToPlaza(value); }
        /// <summary>In degrees, like <c>transform.eulerAngles.y</c>.</summary>
        public float Yaw { get => Axes.YawToUnity(yaw); set => yaw = Axes.YawToPlaza(value); }
        public Quaternion Rotation => Axes.YawToRotation(yaw);
        /// <summary>One of the constants above, or from 128 to 252 the studio's own.</summary>
        public int State { get => state; set => state = value; }
        /// <summary>Four bytes for the studio.</summary>
        public uint User { get => user; set => user = value; }
        /// <summary>The number of the platform that the avatar rides, from 1, or 0.</summary>
        public int Platform { get => platform; set => platform = value; }
    }

    [Flags]
    public enum AvatarFlags
    {
        /// <summary>The avatar did not travel here from where the last update had it.</summary>
        Jumped = 1,
        /// <summary>No data covers this moment, so the pose is a guess.</summary>
        Predicted = 2,
        Npc = 4,
        /// <summary>It is one of the nearest few, which are drawn soonest.</summary>
        Close = 8,
        /// <summary>The rules feature it, so everyone sees it.</summary>
        Performer = 16,
        /// <summary>It is far, so it comes as single poses and not as a path.</summary>
        Coarse = 32,
    }

    /// <summary>Someone in view, as of the last update.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct AvatarState
    {
        PlazaId id;
        long sourceTimeUs;
        AvatarPose pose;
        Vec3 velocity;
        AvatarFlags flags;
        uint reserved;

        public PlazaId Id => id;
        /// <summary>The moment that is shown, on the clock of <see cref="PlazaClient.Update(long)"/>.</summary>
        public long SourceTimeUs => sourceTimeUs;
        public AvatarPose Pose => pose;
        /// <summary>For animation: relative to its platform, and exactly zero at rest.</summary>
        public Vector3 Velocity => Axes.ToUnity(velocity);
        public AvatarFlags Flags => flags;
    }

    /// <summary>One of the far crowd. It stands for someone in that part of the park, but for nobody in particular.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Figure
    {
        Vec3 position;
        float yaw;
        Vec3 velocity;
        float opacity;
        uint number;

        public Vector3 Position => Axes.ToUnity(position);
        /// <summary>In degrees, like <c>transform.eulerAngles.y</c>.</summary>
        public float Yaw => Axes.YawToUnity(yaw);
        public Quaternion Rotation => Axes.YawToRotation(yaw);
        public Vector3 Velocity => Axes.ToUnity(velocity);
        /// <summary>From 0 to 1. A figure fades in and out, and never jumps.</summary>
        public float Opacity => opacity;
        /// <summary>Stays with the figure, to choose its looks by. Its place in the list does not.</summary>
        public uint Number => number;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct ClientConfig
    {
        public uint size, connectTimeoutMs, timeoutMs;
        public Playback playback;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Steering
    {
        public Vec3 velocity;
        public float yaw;
        public uint jump, user;
    }

    /// <summary>A plaza_transport, only carried from the call that opens it to the call that connects.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct Transport
    {
        public uint size, reserved;
        public IntPtr context, address, receive, send, flush, close, redial;
    }
}
