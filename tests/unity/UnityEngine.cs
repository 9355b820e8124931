// As much of Unity's API as the binding and its sample use, with Unity's conventions.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }

        public float sqrMagnitude => x * x + y * y + z * z;
        public float magnitude => (float)Math.Sqrt(sqrMagnitude);
        public static Vector3 ClampMagnitude(Vector3 v, float most) => v.magnitude > most ? v * (most / v.magnitude) : v;
        public static Vector3 Cross(Vector3 a, Vector3 b) =>
            new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float b) => new Vector3(a.x * b, a.y * b, a.z * b);
        public override string ToString() => $"({x}, {y}, {z})";
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }

        public static Quaternion identity => new Quaternion(0, 0, 0, 1);

        // A turn about Y, then one about X, then one about Z.
        public static Quaternion LookRotation(Vector3 forward, Vector3 up)
        {
            Func<double, double, Vector3, Quaternion> turn = (y, x, axis) => AngleAxis((float)(Math.Atan2(y, x) * 180 / Math.PI), axis);
            Func<Vector3, Vector3, float> dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
            Vector3 right = new Vector3(1, 0, 0), above = new Vector3(0, 1, 0);
            Quaternion aim = turn(forward.x, forward.z, above) *
                turn(-forward.y, Math.Sqrt(forward.x * forward.x + forward.z * forward.z), right);
            return aim * turn(-dot(up, aim * right), dot(up, aim * above), new Vector3(0, 0, 1));
        }

        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion(
            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
            a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);

        public static Quaternion AngleAxis(float degrees, Vector3 axis)
        {
            double half = degrees * Math.PI / 360;
            Vector3 v = axis * ((float)Math.Sin(half) / axis.magnitude);
            return new Quaternion(v.x, v.y, v.z, (float)Math.Cos(half));
        }

        public static Vector3 operator *(Quaternion q, Vector3 v)
        {
            var axis = new Vector3(q.x, q.y, q.z);
            return v + Vector3.Cross(axis, Vector3.Cross(axis, v) + v * q.w) * 2;
        }
    }

    public struct Bounds
    {
        public Bounds(Vector3 center, Vector3 size) { this.center = center; this.size = size; }

        public Vector3 center { get; }
        public Vector3 size { get; }
    }

    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;

        public Pose(Vector3 position, Quaternion rotation) { this.position = position; this.rotation = rotation; }

        public static Pose identity => new Pose(default(Vector3), Quaternion.identity);
    }

    public static class Mathf
    {
        public const float Rad2Deg = 57.29578f;

        public static float Atan2(float y, float x) => (float)Math.Atan2(y, x);
    }

    public class Object
    {
        public virtual string name { get; set; }

        public static T Instantiate<T>(T original) where T : Object => (T)(Object)new GameObject(original.name + "(Clone)");
        public static void Destroy(Object doomed) => GameObject.Scene.Remove((GameObject)doomed);
    }

    public enum PrimitiveType { Capsule = 1 }

    public sealed class GameObject : Object
    {
        internal static readonly List<GameObject> Scene = new List<GameObject>();

        public GameObject(string name)
        {
            this.name = name;
            transform = new Transform(this);
            Scene.Add(this);
        }

        public Transform transform { get; }

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject(type.ToString());
        public static GameObject Find(string name) => Scene.Find(each => each.name == name);
        public T[] GetComponentsInChildren<T>() =>
            Scene.Select(each => each.transform).Where(each => each == transform || each.parent == transform).OfType<T>().ToArray();
    }

    public sealed class Transform : Object
    {
        internal Transform(GameObject owner) { gameObject = owner; }

        public GameObject gameObject { get; }
        public override string name { get => gameObject.name; set => gameObject.name = value; }
        public Transform parent { get; private set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; }
        public Vector3 localScale { get; set; }

        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation)
        {
            localPosition = position;
            localRotation = rotation;
        }
    }

    public class MonoBehaviour : Object { }

    public sealed class TextAsset : Object
    {
        public TextAsset(string text) { bytes = System.Text.Encoding.UTF8.GetBytes(text); }

        public byte[] bytes { get; }
    }

    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) { }
    }

    public enum KeyCode { Space = 32, G = 103 }

    public static class Input
    {
        /// <summary>Not Unity's: the tests' hand on the stick.</summary>
        public static float Horizontal;

        public static float GetAxis(string name) => name == "Horizontal" ? Horizontal : 0;
        public static bool GetKeyDown(KeyCode key) => false;
    }

    public static class PlayerPrefs
    {
        static readonly Dictionary<string, string> Pending = new Dictionary<string, string>();
        static Dictionary<string, string> saved = new Dictionary<string, string>();

        /// <summary>Gives only what has been saved, as after a crash.</summary>
        public static string GetString(string key) => saved.TryGetValue(key, out string value) ? value : "";
        public static void SetString(string key, string value) => Pending[key] = value;
        public static void Save() => saved = new Dictionary<string, string>(Pending);
    }

    public static class Time
    {
        public static float unscaledDeltaTime => 1 / 60f;
    }

    public static class Debug
    {
        public static void LogWarning(object message) => Console.Error.WriteLine(message);
    }
}
