using System;
using static Plaza.Native;

namespace Plaza
{
    /// <summary>
    /// A skeleton with the hair and cloth that hang from it, which any number of characters may share. Those that wear it
    /// keep it after it has been disposed of.
    /// </summary>
    public sealed unsafe class PlazaRig : IDisposable
    {
        IntPtr handle;

        /// <param name="files">The bytes of a VRM, another glTF or a JSON rig. Several add up, in their order.</param>
        public PlazaRig(params byte[][] files)
        {
            if (files == null || Array.IndexOf(files, null) >= 0) throw new ArgumentNullException(nameof(files));
            Error error;
            IntPtr rig;
            Error.Check(plaza_rig_create(IntPtr.Zero, &rig, &error), &error);
            Status status = Status.Ok;
            for (int i = 0; i < files.Length && status == Status.Ok; i++)
            {
                fixed (byte* bytes = files[i]) status = plaza_rig_read(rig, bytes, (ulong)files[i].Length, &error);
            }
            if (status == Status.Ok) status = plaza_rig_finish(rig, &error);
            if (status != Status.Ok) plaza_rig_release(rig);
            Error.Check(status, &error);
            handle = rig;
        }

        // There is no finalizer: the library does not count references atomically, and a finalizer runs on another thread.
        public void Dispose()
        {
            plaza_rig_release(handle);
            handle = IntPtr.Zero;
        }

        internal IntPtr Handle
        {
            get
            {
                if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(PlazaRig));
                return handle;
            }
        }

        public int BoneCount => plaza_rig_count(Handle, RigList.Bones);

        /// <summary>The place and the fault of each bad entry that a VRM was read without.</summary>
        public string[] GetSkipped()
        {
            var all = new string[plaza_rig_count(Handle, RigList.Skipped)];
            for (int i = 0; i < all.Length; i++) all[i] = Utf8.Read(plaza_rig_name(Handle, RigList.Skipped, i));
            return all;
        }

        /// <summary>Null if there is no such bone.</summary>
        public string GetBoneName(int bone) => Utf8.Read(plaza_rig_name(Handle, RigList.Bones, bone));

        /// <summary>The first bone with this name, or -1.</summary>
        public int FindBone(string name) => Find(RigList.Bones, name);

        /// <summary>The first chain or sheet with this name, or -1.</summary>
        public int FindStrand(string name) => Find(RigList.Strands, name);

        /// <summary>The rest pose is within the parent, which is -1 for the character's origin.</summary>
        public bool TryGetBone(int bone, out int parent, out BonePose rest)
        {
            int found = -1;
            var pose = default(BonePose);
            bool exists = plaza_rig_get_bone(Handle, bone, &found, &pose) != 0;
            parent = found;
            rest = pose;
            return exists;
        }

        int Find(RigList list, string name)
        {
            if (name == null) throw new ArgumentNullException(nameof(name));
            fixed (byte* text = Utf8.Encode(name)) return plaza_rig_find(Handle, list, text);
        }
    }
}
