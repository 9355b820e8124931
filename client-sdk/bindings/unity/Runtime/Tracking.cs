using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    [Flags]
    public enum TrackedParts { Head = 1, LeftHand = 2, RightHand = 4, Face = 8 }

    /// <summary>
    /// A head, hands and a face, as headsets and face trackers give them. The poses are local to the avatar: from its
    /// feet, and turned with its yaw. What is not tracked is null.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Tracking
    {
        public const int ExpressionWeights = 8;

        TrackedParts parts;
        // The hands are not swapped: the avatar's left is +X in Plaza and -X in Unity, which the mirror already gives.
        TrackedPart head, leftHand, rightHand;
        fixed float expression[ExpressionWeights];

        /// <summary>Those that are given. Setting a part or a weight adds to them.</summary>
        public TrackedParts Parts { get => parts; set => parts = value; }
        public Pose? Head { get => Get(TrackedParts.Head, head); set => Set(TrackedParts.Head, ref head, value); }
        public Pose? LeftHand { get => Get(TrackedParts.LeftHand, leftHand); set => Set(TrackedParts.LeftHand, ref leftHand, value); }
        public Pose? RightHand { get => Get(TrackedParts.RightHand, rightHand); set => Set(TrackedParts.RightHand, ref rightHand, value); }

        /// <summary>From 0 to 1. What each weight means is the studio's choice.</summary>
        public float GetExpression(int index)
        {
            fixed (float* weights = expression) return weights[Checked(index)];
        }

        public void SetExpression(int index, float weight)
        {
            fixed (float* weights = expression) weights[Checked(index)] = weight;
            parts |= TrackedParts.Face;
        }

        static int Checked(int index)
        {
            if (index >= 0 && index < ExpressionWeights) return index;
            throw new PlazaException(Status.Argument, $"an expression has the weights 0 to {ExpressionWeights - 1}, not {index}");
        }

        Pose? Get(TrackedParts which, TrackedPart part) =>
            (parts & which) == 0 ? (Pose?)null : new Pose(Axes.ToUnity(part.position), Axes.ToUnity(part.rotation));

        void Set(TrackedParts which, ref TrackedPart part, Pose? given)
        {
            Pose pose = given.GetValueOrDefault();
            part = new TrackedPart { position = Axes.ToPlaza(pose.position), rotation = Axes.ToPlaza(pose.rotation) };
            parts = given.HasValue ? parts | which : parts & ~which;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct TrackedPart
    {
        public Vec3 position;
        public Quat rotation;
    }
}
