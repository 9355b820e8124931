using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    /// <summary>How much of its hair and cloth a character has simulated.</summary>
    public enum Detail { Rest = 0, Springs = 1, Full = 2 }

    /// <summary>Scales, then rotates, then translates.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct BonePose
    {
        Vec3 position;
        Quat rotation;
        float scale;

        public BonePose(Vector3 position, Quaternion rotation, float scale = 1)
        {
            this.position = Axes.ToPlaza(position);
            this.rotation = Axes.ToPlaza(rotation);
            this.scale = scale;
        }

        public Vector3 Position { get => Axes.ToUnity(position); set => position = Axes.ToPlaza(value); }
        public Quaternion Rotation { get => Axes.ToUnity(rotation); set => rotation = Axes.ToPlaza(value); }
        public float Scale { get => scale; set => scale = value; }
    }

    /// <summary>A bone that the simulation moves, within its parent.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct JointPose
    {
        int bone;
        Vec3 position;
        Quat rotation;

        public int Bone => bone;
        public Vector3 LocalPosition => Axes.ToUnity(position);
        public Quaternion LocalRotation => Axes.ToUnity(rotation);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct SecondaryConfig
    {
        public uint size;
        public int capacity, substepHz;
        public float gravity, fullDistance, springDistance;
        public int budget;
    }

    internal enum RigList { Bones = 0, Strands = 3, Skipped = 4 }

    internal enum DriveFlags { FeelPlatforms = 1 }

    internal enum CharacterFlags { Cut = 2 }
}
