using System;
using System.Collections.Generic;
using UnityEngine;

namespace Plaza.Samples
{
    /// <summary>Put it on an empty object. Arrows or WASD walk, Space jumps, and G greets whoever is nearest.</summary>
    public sealed class PlazaVisitor : MonoBehaviour
    {
        public string address = "127.0.0.1:7777";
        [Tooltip("The server's public key. It may be empty for a server on this machine.")]
        public string serverKey = "";
        [Tooltip("From your backend. Without one, the visitor is a guest, whom PlayerPrefs remembers.")]
        public string ticket = "";
        public string visitorName = "Ada";
        public float speed = 4;
        [Tooltip("With its origin at the feet. Without one, everyone is a capsule.")]
        public GameObject avatarPrefab;
        [Tooltip("JSON rigs, or a VRM renamed to .bytes. Their bones are matched to the prefab's by name.")]
        public TextAsset[] rigFiles = { };

        sealed class Figure
        {
            public GameObject Root;
            public Transform[] Bones;
        }

        readonly Dictionary<PlazaId, Figure> figures = new Dictionary<PlazaId, Figure>();
        readonly List<AvatarState> avatars = new List<AvatarState>();
        readonly List<JointPose> joints = new List<JointPose>();
        readonly List<PlazaId> reachable = new List<PlazaId>();
        PlazaClient client;
        SecondaryMotion hair;
        PlazaRig rig;
        Figure own;
        string credentialKey;
        float yaw;

        void OnEnable()
        {
            client = new PlazaClient();
            hair = new SecondaryMotion();
            if (rigFiles.Length > 0) rig = new PlazaRig(Array.ConvertAll(rigFiles, file => file.bytes));
            client.SetProfile(visitorName);
            client.SetTicket(ticket);
            credentialKey = $"Plaza credential for {address}";
            client.SetCredential(PlayerPrefs.GetString(credentialKey));
            client.Connect(address, serverKey);
        }

        // This also runs before the editor reloads scripts, which would otherwise leak the native objects.
        void OnDisable()
        {
            foreach (Figure figure in figures.Values) Destroy(figure.Root);
            figures.Clear();
            if (own != null) Destroy(own.Root);
            hair?.Dispose();
            rig?.Dispose();
            client?.Dispose();
            own = null;
            rig = null;
        }

        void Update()
        {
            if (client.Info.State == ClientState.Inside) Steer();
            client.Update();
            while (client.TryPoll(out PlazaEvent next)) Handle(next);
            if (own == null) return;

            hair.Drive(client, rig);
            hair.Update(Time.unscaledDeltaTime);
            Draw(own, client.Info.Avatar, client.Pose);
            client.GetAvatars(avatars);
            foreach (AvatarState avatar in avatars)
            {
                if (figures.TryGetValue(avatar.Id, out Figure figure)) Draw(figure, avatar.Id, avatar.Pose);
            }
        }

        void Steer()
        {
            Vector3 wish = Vector3.ClampMagnitude(new Vector3(Input.GetAxis("Horizontal"), 0, Input.GetAxis("Vertical")), 1);
            if (wish.sqrMagnitude > 0) yaw = Mathf.Atan2(wish.x, wish.z) * Mathf.Rad2Deg;
            client.SetInput(wish * speed, yaw, Input.GetKeyDown(KeyCode.Space));
            if (!Input.GetKeyDown(KeyCode.G)) return;
            client.GetReachable(reachable);
            if (reachable.Count > 0) client.Interact(reachable[0], "greet");
        }

        void Handle(PlazaEvent next)
        {
            switch (next.Kind)
            {
                case EventKind.Ready:
                    // The connection may have ended in the same update.
                    if (client.Info.State == ClientState.Ready) client.Enter();
                    own = own ?? Spawn();
                    break;
                case EventKind.Credential:
                    PlayerPrefs.SetString(credentialKey, client.Credential);
                    PlayerPrefs.Save(); // Otherwise Unity writes it only when the game quits in good order.
                    break;
                case EventKind.AvatarEntered:
                    figures[next.Subject] = Spawn();
                    break;
                case EventKind.AvatarProfile:
                    if (figures.TryGetValue(next.Subject, out Figure named)) named.Root.name = client.GetName(next.Subject);
                    break;
                case EventKind.AvatarLeft:
                    if (figures.TryGetValue(next.Subject, out Figure gone)) Destroy(gone.Root);
                    figures.Remove(next.Subject);
                    break;
                case EventKind.Reply:
                    if (next.Status != Status.Ok) Debug.LogWarning(client.EventText);
                    break;
                case EventKind.Disconnected:
                    Debug.LogWarning(client.DisconnectMessage);
                    break;
            }
        }

        Figure Spawn()
        {
            GameObject root = avatarPrefab != null ? Instantiate(avatarPrefab) : MakeCapsule();
            Transform[] parts = root.GetComponentsInChildren<Transform>();
            var bones = new Transform[rig?.BoneCount ?? 0];
            foreach (Transform part in parts)
            {
                int bone = rig?.FindBone(part.name) ?? -1;
                if (bone >= 0) bones[bone] = part;
            }
            return new Figure { Root = root, Bones = bones };
        }

        static GameObject MakeCapsule()
        {
            var root = new GameObject("Avatar");
            Transform body = GameObject.CreatePrimitive(PrimitiveType.Capsule).transform;
            body.SetParent(root.transform, false);
            body.localPosition = new Vector3(0, 0.85f, 0);
            body.localScale = new Vector3(0.6f, 0.85f, 0.6f);
            return root;
        }

        void Draw(Figure figure, PlazaId id, AvatarPose pose)
        {
            figure.Root.transform.SetPositionAndRotation(pose.Position, pose.Rotation);
            hair.GetJoints(id, joints);
            foreach (JointPose joint in joints)
            {
                if (figure.Bones[joint.Bone] != null) figure.Bones[joint.Bone].localRotation = joint.LocalRotation;
            }
        }
    }
}
