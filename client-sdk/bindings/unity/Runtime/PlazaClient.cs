using System;
using System.Collections.Generic;
using System.Diagnostics;
using UnityEngine;
using static Plaza.Native;

namespace Plaza
{
    /// <summary>
    /// A client of a Plaza server. Use it from one thread at a time, and dispose of it. No call blocks, and one that is
    /// refused throws a <see cref="PlazaException"/>.
    /// </summary>
    public sealed unsafe partial class PlazaClient : IDisposable
    {
        /// <summary>For the keys of <see cref="Connect"/>. Anyone on the way can then pose as the server.</summary>
        public const string AnyServer = "*";

        const int OutfitSlots = 8;

        readonly Park park;
        IntPtr handle;

        /// <param name="connectTimeout">The time allowed for joining. The default is 15 s.</param>
        /// <param name="timeout">Once joined, the time allowed for reconnecting. The default is 60 s.</param>
        public PlazaClient(TimeSpan? connectTimeout = null, TimeSpan? timeout = null)
        {
            ClientConfig config;
            plaza_client_config_defaults(&config, sizeof(ClientConfig));
            config.connectTimeoutMs = Milliseconds(connectTimeout, config.connectTimeoutMs);
            config.timeoutMs = Milliseconds(timeout, config.timeoutMs);
            Error error;
            IntPtr created;
            Error.Check(plaza_client_create(&config, IntPtr.Zero, &created, &error), &error);
            handle = created;
            park = new Park(this);
        }

        static uint Milliseconds(TimeSpan? span, uint fallback)
        {
            double ms = span?.TotalMilliseconds ?? fallback;
            if (ms < 0 || ms > uint.MaxValue) throw new PlazaException(Status.Config, $"{span} cannot be a time-out");
            return (uint)ms;
        }

        /// <summary>Hangs up at once if the client is connected.</summary>
        public void Dispose()
        {
            plaza_client_destroy(handle);
            handle = IntPtr.Zero;
            Epoch++;
        }

        internal IntPtr Handle
        {
            get
            {
                if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(PlazaClient));
                return handle;
            }
        }

        /// <summary>Changes with every call that may free the park.</summary>
        internal long Epoch { get; private set; }

        public static string LibraryVersion => Utf8.Read(plaza_version());

        /// <summary>The clock of <see cref="Update()"/>, which <c>Time.timeScale</c> does not touch.</summary>
        public static long NowUs => (long)(Stopwatch.GetTimestamp() * (1e6 / Stopwatch.Frequency));

        // ---- Connecting

        /// <summary>The name and the outfit that others will see. Call it while offline.</summary>
        public void SetProfile(string name, params string[] outfit)
        {
            int count = outfit?.Length ?? 0;
            if (count > OutfitSlots)
                throw new PlazaException(Status.Argument, $"an outfit has {OutfitSlots} slots, not {count}");
            byte* items = stackalloc byte[OutfitSlots * Field.TextSize];
            byte** slots = stackalloc byte*[OutfitSlots];
            for (int i = 0; i < count; i++)
            {
                slots[i] = items + i * Field.TextSize;
                Utf8.Write(outfit[i] ?? "", slots[i], Field.TextSize);
            }
            Error error;
            fixed (byte* text = Utf8.Encode(name ?? ""))
                Error.Check(plaza_client_set_profile(Handle, text, slots, count, &error), &error);
        }

        /// <summary>
        /// The ticket for the next join, or null for a guest. Call it before each connection, and on TicketNeeded.
        /// A client that has had a ticket becomes a guest only by null.
        /// </summary>
        public void SetTicket(string ticket)
        {
            Error error;
            fixed (byte* text = Utf8.Encode(ticket)) Error.Check(plaza_client_set_ticket(Handle, text, &error), &error);
        }

        /// <summary>
        /// The secret that makes a guest the same account again, or "". Save it on the event Credential, apart for each server.
        /// </summary>
        public string Credential => Utf8.Read(plaza_client_credential(Handle));

        /// <summary>A saved credential for the server of the next connection. Null or "" makes a new guest. Call it while offline.</summary>
        public void SetCredential(string credential)
        {
            Error error;
            fixed (byte* text = Utf8.Encode(credential))
                Error.Check(plaza_client_set_credential(Handle, text, &error), &error);
        }

        /// <summary>Returns at once; the event Ready or Disconnected follows.</summary>
        /// <param name="address">"HOST:PORT", or "HOST" for port 7777.</param>
        /// <param name="serverKeys">Public keys, separated by commas. Null or empty trusts only this machine.</param>
        public void Connect(string address, string serverKeys = null)
        {
            IntPtr client = Handle;
            Error error;
            Transport transport;
            fixed (byte* host = Utf8.Encode(address ?? ""), keys = Utf8.Encode(serverKeys == "" ? null : serverKeys))
                Error.Check(plaza_enet_open(host, keys, &transport, sizeof(Transport), &error), &error);
            Epoch++;
            Error.Check(plaza_client_connect(client, &transport, &error), &error);
        }

        /// <summary>Steps into the park at its spawn point, once the client is ready.</summary>
        public void Enter()
        {
            Error error;
            Error.Check(plaza_client_enter(Handle, null, &error), &error);
        }

        /// <summary>Needs a park with <see cref="ParkInfo.EnterAnywhere"/>.</summary>
        public void Enter(AvatarPose pose)
        {
            Error error;
            Error.Check(plaza_client_enter(Handle, &pose, &error), &error);
        }

        /// <summary>Leaves in good order. Keep updating until the event Disconnected.</summary>
        public void Disconnect() => plaza_client_disconnect(Handle);

        /// <summary>Moves the avatar, exchanges messages and advances playback. Call it once a frame.</summary>
        public void Update() => Update(NowUs);

        /// <summary>Updates on a clock of your own, in microseconds, which never goes back.</summary>
        public void Update(long nowUs)
        {
            Epoch++;
            plaza_client_update(Handle, nowUs);
        }

        public ClientInfo Info
        {
            get
            {
                ClientInfo info;
                plaza_client_get_info(Handle, &info, sizeof(ClientInfo));
                return info;
            }
        }

        /// <summary>Why the last connection ended: Ok if the client asked to leave.</summary>
        public Status DisconnectStatus => plaza_client_disconnect_reason(Handle)->status;
        public string DisconnectMessage => Utf8.Read(plaza_client_disconnect_reason(Handle)->message);

        /// <summary>Null until the event Ready.</summary>
        public Park Park => plaza_client_park(Handle) == IntPtr.Zero ? null : park;

        // ---- The client's own avatar. Move it with input or with poses; the last call decides.

        /// <summary>The built-in capsule follows this until the next call. The yaw is in degrees.</summary>
        public void SetInput(Vector3 velocity, float yaw, bool jump = false, uint user = 0)
        {
            var input = new Steering
            {
                velocity = Axes.ToPlaza(velocity), yaw = Axes.YawToPlaza(yaw), jump = jump ? 1u : 0u, user = user,
            };
            Error error;
            Error.Check(plaza_client_set_input(Handle, &input, sizeof(Steering), &error), &error);
        }

        /// <summary>Where your own controller has the avatar at the time of the next update.</summary>
        public void SetPose(AvatarPose pose)
        {
            Error error;
            Error.Check(plaza_client_set_pose(Handle, &pose, &error), &error);
        }

        /// <summary>The own avatar's pose as of the last update.</summary>
        public AvatarPose Pose
        {
            get
            {
                AvatarPose pose;
                plaza_client_get_pose(Handle, &pose);
                return pose;
            }
        }

        /// <summary>How the avatar may move where it is now. The built-in capsule keeps to this, and your own controller must.</summary>
        public Movement Movement
        {
            get
            {
                Movement movement;
                plaza_client_get_movement(Handle, &movement, sizeof(Movement));
                return movement;
            }
        }

        /// <summary>The velocity of the latest Launched, for a controller of your own.</summary>
        public Vector3 Launch
        {
            get
            {
                Vec3 velocity;
                plaza_client_get_launch(Handle, &velocity);
                return Axes.ToUnity(velocity);
            }
        }

        /// <summary>
        /// The own avatar's head, hands and face, until the next call. One without parts ends tracking. What is out of
        /// the body's reach is drawn in.
        /// </summary>
        public void SetTracking(Tracking tracking)
        {
            Error error;
            Error.Check(plaza_client_set_tracking(Handle, &tracking, sizeof(Tracking), &error), &error);
        }

        // ---- Other avatars

        /// <summary>Replaces the list's contents with the avatars to draw.</summary>
        public void GetAvatars(List<AvatarState> avatars) =>
            Lists<AvatarState>.Fill(avatars, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_avatars(client, items, capacity, sizeof(AvatarState)));

        public bool TryGetAvatar(PlazaId id, out AvatarState avatar)
        {
            avatar = default(AvatarState);
            fixed (AvatarState* to = &avatar) return plaza_client_get_avatar(Handle, id.Value, to, sizeof(AvatarState)) != 0;
        }

        /// <summary>At the moment that is shown. False unless the avatar is tracked and among the nearest.</summary>
        public bool TryGetTracking(PlazaId avatar, out Tracking tracking)
        {
            tracking = default(Tracking);
            fixed (Tracking* to = &tracking) return plaza_client_get_tracking(Handle, avatar.Value, to, sizeof(Tracking)) != 0;
        }

        /// <summary>Null before the avatar's event AvatarProfile. Someone else chose it, so show it without rich text.</summary>
        public string GetName(PlazaId avatar) => Utf8.Read(plaza_client_avatar_name(Handle, avatar.Value));

        /// <summary>Null before AvatarProfile. Slots are 0 to 7; an empty one is "". Check a path before loading it.</summary>
        public string GetOutfit(PlazaId avatar, int slot) => Utf8.Read(plaza_client_avatar_outfit(Handle, avatar.Value, slot));

        /// <summary>Sets the mode for one avatar while it stays in view, or for all that have no mode of their own.</summary>
        public void SetPlayback(Playback playback, PlazaId avatar = default(PlazaId))
        {
            Error error;
            Error.Check(plaza_client_set_playback(Handle, avatar.Value, playback, &error), &error);
        }

        // ---- The far crowd: everyone who is not among the avatars

        /// <summary>
        /// Asks for up to so many figures, at any time and for later sessions too. A larger crowd is thinned evenly. It
        /// costs at most 1 KB/s, and 0, the default, ends it.
        /// </summary>
        public void SetFarCrowd(int capacity)
        {
            if (capacity < 0) throw new PlazaException(Status.Argument, $"{capacity} is not a number of figures");
            Error error;
            Error.Check(plaza_client_set_far_crowd(Handle, capacity, &error), &error);
        }

        /// <summary>Replaces the list's contents with the figures to draw.</summary>
        public void GetFigures(List<Figure> figures) =>
            Lists<Figure>.Fill(figures, Handle, (client, id, part, items, capacity) =>
                plaza_client_get_figures(client, items, capacity, sizeof(Figure)));

        // ---- Events

        /// <summary>Takes the oldest event.</summary>
        public bool TryPoll(out PlazaEvent next)
        {
            next = default(PlazaEvent);
            fixed (PlazaEvent* to = &next) return plaza_client_poll(Handle, to, sizeof(PlazaEvent)) != 0;
        }

        /// <summary>The last polled event's text. Like its name, sender and fields, it lasts until the next update.</summary>
        public string EventText => Utf8.Read(plaza_client_event_text(Handle));
        public string EventName => Utf8.Read(plaza_client_event_name(Handle));
        public string EventSender => Utf8.Read(plaza_client_event_sender(Handle));

        public void GetEventFields(List<Field> fields) =>
            Lists<Field>.Fill(fields, Handle, (client, id, part, items, capacity) =>
                plaza_client_event_fields(client, items, capacity));
    }
}
