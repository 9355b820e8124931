using System.Runtime.InteropServices;
using UnityEngine;

namespace Plaza
{
    public enum FieldType { None = 0, Flag = 1, Integer = 2, Number = 3, Text = 4, Vector = 5 }

    /// <summary>A value with a name: an attribute, or part of a request, a reply or a notice.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Field
    {
        internal const int KeySize = 32, TextSize = 96;

        fixed byte key[KeySize];
        FieldType type;
        Vec3 vector;
        long integer;
        double number;
        fixed byte text[TextSize];

        Field(string name, FieldType kind) : this()
        {
            fixed (byte* bytes = key) Utf8.Write(name, bytes, KeySize);
            type = kind;
        }

        public Field(string key, bool value) : this(key, FieldType.Flag) { integer = value ? 1 : 0; }

        public Field(string key, long value) : this(key, FieldType.Integer) { number = integer = value; }

        public Field(string key, double value) : this(key, FieldType.Number) { number = value; }

        public Field(string key, Vector3 value) : this(key, FieldType.Vector) { vector = Axes.ToPlaza(value); }

        public Field(string key, string value) : this(key, FieldType.Text)
        {
            fixed (byte* bytes = text) Utf8.Write(value, bytes, TextSize);
        }

        /// <summary>Setting an attribute to this removes it.</summary>
        public static Field None(string key) => new Field(key, FieldType.None);

        public string Key { get { fixed (byte* bytes = key) return Utf8.Read(bytes); } }
        public FieldType Type => type;
        public bool Flag => integer != 0;
        public long Integer => integer;
        /// <summary>Also set for an integer, so that 2 need not be told from 2.0.</summary>
        public double Number => number;
        public string Text { get { fixed (byte* bytes = text) return Utf8.Read(bytes); } }
        /// <summary>Taken to be a position or a direction, so the rules see it with X mirrored.</summary>
        public Vector3 Vector => Axes.ToUnity(vector);
    }
}
