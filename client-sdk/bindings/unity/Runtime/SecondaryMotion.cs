using System;
using System.Collections.Generic;
using UnityEngine;
using static Plaza.Native;

namespace Plaza
{
    /// <summary>
    /// The hair and cloth of a client's avatars. After each update of the client: drive, animate, update, and read the
    /// joints. Use it from one thread at a time, and dispose of it.
    /// </summary>
    public sealed unsafe class SecondaryMotion : IDisposable
    {
        readonly List<Vec3> plazaPoints = new List<Vec3>();
        IntPtr handle;
        PlazaClient driver;
        long driverEpoch;

        /// <param name="capacity">Characters. The default is 1024.</param>
        /// <param name="budget">The work allowed in a frame, in steps of one spring joint. The default is 300000.</param>
        /// <param name="fullDistance">From the view, within which a character gets full detail. The default is 15.</param>
        /// <param name="springDistance">From the view, within which a character gets springs. The default is 40.</param>
        public SecondaryMotion(int? capacity = null, int? budget = null, float? fullDistance = null, float? springDistance = null)
        {
            SecondaryConfig config;
            plaza_secondary_config_defaults(&config, sizeof(SecondaryConfig));
            config.capacity = capacity ?? config.capacity;
            config.budget = budget ?? config.budget;
            config.fullDistance = fullDistance ?? config.fullDistance;
            config.springDistance = springDistance ?? config.springDistance;
            if (config.budget < 0) throw new PlazaException(Status.Config, "the budget is negative");
            Error error;
            IntPtr created;
            Error.Check(plaza_secondary_create(&config, IntPtr.Zero, &created, &error), &error);
            handle = created;
        }

        public void Dispose()
        {
            plaza_secondary_destroy(handle);
            handle = IntPtr.Zero;
        }

        IntPtr Handle
        {
            get
            {
                if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(SecondaryMotion));
                return handle;
            }
        }

        /// <summary>Places a character for every avatar in view and the client's own, and removes those that have gone.</summary>
        /// <param name="rig">For avatars that have not been dressed, or null to leave them out.</param>
        /// <param name="feelPlatforms">Otherwise a rider's hair and cloth move as if its platform stood still.</param>
        public void Drive(PlazaClient client, PlazaRig rig, bool feelPlatforms = false)
        {
            if (client == null) throw new ArgumentNullException(nameof(client));
            Error error;
            Status status = plaza_client_drive(client.Handle, Handle, rig?.Handle ?? IntPtr.Zero,
                feelPlatforms ? DriveFlags.FeelPlatforms : 0, &error);
            if (client.Info.State >= ClientState.Inside)
            {
                driver = client;
                driverEpoch = client.Epoch;
            }
            Error.Check(status, &error);
        }

        /// <summary>Gives an avatar a rig of its own, such as when its profile arrives.</summary>
        public void Dress(PlazaId avatar, PlazaRig rig)
        {
            if (rig == null) throw new ArgumentNullException(nameof(rig));
            Error error;
            Error.Check(plaza_secondary_dress(Handle, avatar.Value, rig.Handle, &error), &error);
        }

        /// <summary>
        /// Gives bones their animated poses, each within its parent. Pass the animation, and never a result: a joint's pose
        /// here is what its physics bends away from.
        /// </summary>
        /// <param name="bones">Which bone each pose is for, or null for the first ones.</param>
        public void Animate(PlazaId avatar, BonePose[] poses, int[] bones = null)
        {
            if (poses == null) throw new ArgumentNullException(nameof(poses));
            if (bones != null && bones.Length != poses.Length)
                throw new PlazaException(Status.Argument, $"there are {poses.Length} poses for {bones.Length} bones");
            Error error;
            fixed (BonePose* list = poses)
            fixed (int* numbers = bones)
                Error.Check(plaza_secondary_animate(Handle, avatar.Value, numbers, list, poses.Length, &error), &error);
        }

        /// <summary>Says that an avatar's next pose does not follow from the last, so that it settles there.</summary>
        public void Cut(PlazaId avatar)
        {
            Error error;
            Error.Check(plaza_secondary_notify(Handle, avatar.Value, CharacterFlags.Cut, &error), &error);
        }

        /// <summary>Characters rest unless they are within this many degrees of <paramref name="forward"/>.</summary>
        public void SetView(Vector3 eye, Vector3 forward, float halfAngle)
        {
            Error error;
            float radians = halfAngle * (float)(Math.PI / 180);
            Error.Check(plaza_secondary_set_view(Handle, Axes.ToPlaza(eye), Axes.ToPlaza(forward), radians, &error), &error);
        }

        /// <summary>The most detail that an avatar gets, such as Rest while a wall hides it.</summary>
        public void LimitDetail(PlazaId avatar, Detail detail)
        {
            Error error;
            Error.Check(plaza_secondary_limit_detail(Handle, avatar.Value, detail, &error), &error);
        }

        public void Update(float seconds)
        {
            // The library borrows the park from Drive until now, and the client may have freed it meanwhile.
            if (driver != null && driver.Epoch != driverEpoch)
                plaza_secondary_set_world(Handle, IntPtr.Zero, 0, float.NegativeInfinity);
            Error error;
            Error.Check(plaza_secondary_update(Handle, seconds, &error), &error);
        }

        /// <summary>The bones that the simulation moves. There are none for an avatar without a character.</summary>
        public void GetJoints(PlazaId avatar, List<JointPose> joints) =>
            Lists<JointPose>.Fill(joints, Handle, (secondary, id, part, items, capacity) =>
                plaza_secondary_get_joints(secondary, id, items, capacity), avatar.Value);

        /// <summary>Every bone, in the avatar's own space.</summary>
        public void GetBones(PlazaId avatar, List<BonePose> bones) =>
            Lists<BonePose>.Fill(bones, Handle, (secondary, id, part, items, capacity) =>
                plaza_secondary_get_bones(secondary, id, items, capacity), avatar.Value);

        /// <summary>The points of a chain or the vertices of a sheet, in the avatar's own space.</summary>
        public void GetPoints(PlazaId avatar, int strand, List<Vector3> points)
        {
            if (points == null) throw new ArgumentNullException(nameof(points));
            Lists<Vec3>.Fill(plazaPoints, Handle, (secondary, id, part, items, capacity) =>
                plaza_secondary_get_points(secondary, id, part, items, capacity), avatar.Value, unchecked((uint)strand));
            points.Clear();
            foreach (Vec3 point in plazaPoints) points.Add(Axes.ToUnity(point));
        }
    }
}
