using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    [StructLayout(LayoutKind.Sequential)]
    internal struct Vec3
    {
        public float x, y, z;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Quat
    {
        public float x, y, z, w;
    }

    /// <summary>
    /// The only way between Plaza's right-handed axes and Unity's left-handed ones. It mirrors X, as Unity's glTF
    /// importers do, so an imported park lies where the server has it. A mirror also reverses every turn about Y and Z.
    /// </summary>
    internal static class Axes
    {
        const float DegreesPerRadian = (float)(180 / Math.PI);

        public static Vector3 ToUnity(Vec3 v) => new Vector3(-v.x, v.y, v.z);
        public static Vec3 ToPlaza(Vector3 v) => new Vec3 { x = -v.x, y = v.y, z = v.z };

        public static Quaternion ToUnity(Quat q) => new Quaternion(q.x, -q.y, -q.z, q.w);
        public static Quat ToPlaza(Quaternion q) => new Quat { x = q.x, y = -q.y, z = -q.z, w = q.w };

        public static float YawToUnity(float radians) => -radians * DegreesPerRadian;
        public static float YawToPlaza(float degrees) => -degrees / DegreesPerRadian;

        public static Quaternion YawToRotation(float radians) =>
            ToUnity(new Quat { y = (float)Math.Sin(radians / 2), w = (float)Math.Cos(radians / 2) });

        public static Quaternion ToRotation(Placement place) => Quaternion.LookRotation(ToUnity(place.z), ToUnity(place.y));

        public static Bounds ToUnity(Vec3 min, Vec3 max) =>
            new Bounds((ToUnity(min) + ToUnity(max)) * 0.5f, new Vector3(max.x - min.x, max.y - min.y, max.z - min.z));
    }
}
