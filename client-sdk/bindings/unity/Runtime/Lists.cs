using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Plaza
{
    /// <summary>A call that writes at most <c>capacity</c> items, and returns how many there are.</summary>
    internal delegate uint ListSource(IntPtr owner, ulong id, uint part, IntPtr items, uint capacity);

    /// <summary>Fills a caller's list through a buffer that is kept, so that only growth allocates.</summary>
    internal static class Lists<T> where T : struct
    {
        [ThreadStatic] static T[] buffer;

        public static void Fill(List<T> list, IntPtr owner, ListSource source, ulong id = 0, uint part = 0)
        {
            if (list == null) throw new ArgumentNullException(nameof(list));
            T[] items = buffer ?? (buffer = new T[16]);
            uint count;
            while ((count = Read(items, owner, source, id, part)) > items.Length) items = buffer = new T[2 * count];
            list.Clear();
            for (int i = 0; i < count; i++) list.Add(items[i]);
        }

        static uint Read(T[] items, IntPtr owner, ListSource source, ulong id, uint part)
        {
            GCHandle pin = GCHandle.Alloc(items, GCHandleType.Pinned);
            try
            {
                return source(owner, id, part, pin.AddrOfPinnedObject(), (uint)items.Length);
            }
            finally
            {
                pin.Free();
            }
        }
    }
}
