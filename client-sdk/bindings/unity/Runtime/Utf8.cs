using System.Text;

namespace Plaza
{
    /// <summary>Texts to and from the library. The runtime's own marshalling is not UTF-8 on every platform.</summary>
    internal static unsafe class Utf8
    {
        const int LongestCached = 128;

        static readonly Encoding Strict = new UTF8Encoding(false, true);

        // Names are read in every frame. Threads may race for a slot, which only costs one of them a string.
        static readonly string[] Recent = new string[4096];

        /// <summary>With its terminator. Null stays null.</summary>
        public static byte[] Encode(string text)
        {
            if (text == null) return null;
            var bytes = new byte[Measure(text) + 1];
            Strict.GetBytes(text, 0, text.Length, bytes, 0);
            return bytes;
        }

        public static void Write(string text, byte* buffer, int capacity)
        {
            if (text == null) throw new PlazaException(Status.Argument, "a name or a text is null");
            int size = Measure(text);
            if (size >= capacity)
                throw new PlazaException(Status.Argument, $"\"{text}\" has {size} bytes, where the limit is {capacity - 1}");
            fixed (char* chars = text) Strict.GetBytes(chars, text.Length, buffer, size);
            buffer[size] = 0;
        }

        /// <summary>Null stays null.</summary>
        public static string Read(byte* bytes)
        {
            if (bytes == null) return null;
            int size = 0;
            uint hash = 2166136261;
            for (; bytes[size] != 0; size++) hash = unchecked((hash ^ bytes[size]) * 16777619);
            if (size == 0) return "";
            if (size > LongestCached) return Encoding.UTF8.GetString(bytes, size);
            char* chars = stackalloc char[LongestCached];
            int length = Encoding.UTF8.GetChars(bytes, size, chars, LongestCached);
            long slot = hash % Recent.Length;
            string known = Recent[slot];
            return Matches(known, chars, length) ? known : Recent[slot] = new string(chars, 0, length);
        }

        static int Measure(string text)
        {
            if (text.IndexOf('\0') >= 0) throw new PlazaException(Status.Argument, "a text has a NUL character");
            try
            {
                return Strict.GetByteCount(text);
            }
            catch (EncoderFallbackException)
            {
                throw new PlazaException(Status.Argument, "a text has half of a surrogate pair");
            }
        }

        static bool Matches(string text, char* chars, int length)
        {
            if (text == null || text.Length != length) return false;
            for (int i = 0; i < length; i++)
            {
                if (text[i] != chars[i]) return false;
            }
            return true;
        }
    }
}
